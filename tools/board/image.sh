#!/usr/bin/env bash
# The guest's disk: the base, with the package unpacked and set up from outside, since that takes
# minutes under emulation. tests/board/test_package.py has apt do it. With no package, a bare disk.
# usage: image.sh BASE IMAGE [PACKAGE]
set -euo pipefail
base=$1 image=$2 package=${3:-}
python=$PWD/.venv/bin/python
root=$(mktemp -d) && trap 'rm -rf "$root"' EXIT
cp -a "$base/root/." tools/board/overlay/. "$root"
wants=$root/etc/systemd/system/multi-user.target.wants
mkdir -p "$wants" && ln -s ../agent.service "$wants"

if [ -z "$package" ]; then
  rm -r "$root/etc/edged"
else
  dpkg-deb --fsys-tarfile "$package" | tar --extract --keep-directory-symlink -C "$root"
  ln -s /usr/bin/python3.11 "$root/usr/lib/edged/bin/python3"
  ln -s /lib/systemd/system/edged.service "$wants"
  install -m 644 systemd/50-edged.polkit.rules "$root/etc/polkit-1/rules.d/50-edged.rules"
  chmod 755 "$root/etc/polkit-1/rules.d"

  mkdir -p "$root/opt/tests" && cp -r tests/board/inside/. "$root/opt/tests/" && cp -r --parents tests/support "$root/opt/tests/"
  site=$root/usr/lib/edged/site-packages
  "$python" -m pip install --quiet --no-compile --no-deps --target "$site" -c requirements-dev.txt \
    canopen iniconfig pluggy pytest pytest-asyncio pytest-timeout
  "$python" -W ignore -m compileall -qq -j0 --invalidation-mode unchecked-hash -s "$root" -p / "$site"
fi

chmod 755 "$root" && chown -R root: "$root"
rm -f "$image" && mke2fs -q -t ext4 -d "$root" "$image" 3G >/dev/null
