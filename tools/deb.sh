#!/usr/bin/env bash
# Builds Debian packages in dist/. With no MODELS, only `edged`.
# usage: deb.sh ARCHITECTURE [MODELS]
set -euo pipefail
cd "$(dirname "$0")/.."
export PYTHON=$PWD/.venv/bin/python CACHE=$(realpath -m dist/cache) MODELS=${2:-}
architecture=$1 work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

mkdir -p "$work/edged" dist
tar --create --exclude=__pycache__ adapters config debian edged graphs systemd tools LICENSE README.md \
  pyproject.toml requirements-dev.txt | tar --extract -C "$work/edged"

# The commit's time orders the builds of one version.
when=$(git log -1 --format=%ct 2>/dev/null || date +%s)
version=$("$PYTHON" -c 'import edged; print(edged.__version__)')+$(date -ud "@$when" +%Y%m%d.%H%M%S)
cat >"$work/edged/debian/changelog" <<END
edged ($version) stable; urgency=medium

  * Built from $(git describe --always --dirty 2>/dev/null || echo a copy of the source).

 -- $(sed -n 's/^Maintainer: //p' debian/control)  $(date -uRd "@$when")
END

profiles=cross && [ -n "$MODELS" ] || profiles+=,pkg.edged.nomodel
# The check would ask for the target's own libc-dev, which the cross compiler has a copy of.
(cd "$work/edged" && dpkg-buildpackage --build=binary --no-sign --no-check-builddeps \
  --host-arch "$architecture" --build-profiles="$profiles" >"$work/log" 2>&1) ||
  { tail -n 40 "$work/log" >&2 && exit 1; }

for built in "$work"/*.deb; do
  name=${built##*/}
  rm -f "dist/${name%%_*}"_*_"$architecture.deb"
  mv "$built" dist/ && echo "dist/$name"
done
