#!/usr/bin/env bash
# The guest's disk: the base, with edged's wheel and systemd files installed as on a board.
# usage: image.sh BASE IMAGE [FOLDER OF MODELS] [LLAMA.CPP'S WHEEL]
set -euo pipefail
base=$1 image=$2 models=${3:-} llama=${4:-}
bin=$PWD/.venv/bin
root=$(mktemp -d) && trap 'rm -rf "$root"' EXIT
cp -a "$base/root/." tools/board/overlay/. "$root"

site=$root/opt/edged/lib/python3.11/site-packages
install=("$bin/pip" install --quiet --no-compile --only-binary=:all: --python-version 3.11
  --platform manylinux2014_aarch64 --platform manylinux_2_28_aarch64 --platform linux_aarch64)
packages=(apsw asn1crypto canopen cantools click diskcache dnspython fastjsonschema gpiod h11 icmplib
  jeepney jinja2 msgspec numpy psutil pymodbus pyroute2 pyserial pytest pytest-asyncio pytest-timeout
  python-can regex rich ruamel.yaml smbus2 structlog)
libraries=$base/python-$(cat requirements-dev.txt "$0" | sha256sum | cut -c-12)
if [ ! -d "$libraries" ]; then
  rm -rf "$base"/python-*
  "${install[@]}" --target "$libraries.new" -c requirements-dev.txt "${packages[@]}"
  # Compiling under emulation would take minutes of every boot. Bytecode is the same on any CPU.
  "$bin/python" -m compileall -qq -j0 -f --invalidation-mode unchecked-hash "$libraries.new" "$base"/root/usr/lib/python3.11 || true
  mv "$libraries.new" "$libraries"
  cp -a "$base/root/usr/lib/python3.11" "$root/usr/lib/"
fi
mkdir -p "$site" "$root/opt/edged/bin" && cp -a "$libraries/." "$site"
"$bin/python" -m build --wheel --no-isolation -o "$root/tmp" >/dev/null
"${install[@]}" --no-deps --target "$site" "$root"/tmp/edged-*.whl ${llama:+"$llama"} 2>/dev/null
"$bin/python" -m compileall -qq --invalidation-mode unchecked-hash "$site"/{edged,llama_cpp}* || true

# A virtual environment, as `python3 -m venv` would make it.
echo 'home = /usr/bin' >"$root/opt/edged/pyvenv.cfg"
ln -s /usr/bin/python3 "$root/opt/edged/bin/python"
printf '#!/opt/edged/bin/python\nfrom edged.cli import main\nmain()\n' >"$root/opt/edged/bin/edged"
chmod +x "$root/opt/edged/bin/edged"

shipped=$site/edged/share/systemd
put() { install -D -m 644 "$shipped/$1" "$root/etc/$2"; }
put edged.service systemd/system/edged.service
put edged.sysusers sysusers.d/edged.conf
put edged.modules modules-load.d/edged.conf
put 60-edged.rules udev/rules.d/60-edged.rules
put 50-edged.polkit.rules polkit-1/rules.d/50-edged.rules
chmod 755 "$root/etc/polkit-1/rules.d"
mkdir -p "$root"/etc/systemd/system/multi-user.target.wants
ln -s ../{edged,agent}.service "$root/etc/systemd/system/multi-user.target.wants/"

mkdir -p "$root/opt/tests" "$root/var/cache/edged" "$root/var/log/journal"
cp -r tests/board/inside/. "$root/opt/tests/" && cp -r --parents tests/support "$root/opt/tests/"
[ -z "$models" ] || cp "$models"/default*.{gguf,json} "$root/var/cache/edged/"
chmod 755 "$root" && chown -R root: "$root"
rm -f "$image" && mke2fs -q -t ext4 -d "$root" "$image" 2G >/dev/null
