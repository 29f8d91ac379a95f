#!/usr/bin/env bash
# Fills debian/PACKAGE. edged is a virtual environment in /usr/lib/edged, and edged-model adds to it.
# usage: assemble.sh PACKAGE
set -euo pipefail
package=$1 root=debian/$1
home=$root/usr/lib/edged
site=$home/site-packages
pythons=(3.11 3.12 3.13)
edged=("$PYTHON" -B -P -m edged)

# An extension module has its Python's version in its name, so one folder serves every version.
bundle() {
  local version platforms=(--platform=manylinux{2014,_2_28,_2_34}_"$DEB_HOST_GNU_CPU")
  mkdir -p "$site"
  for version in "${pythons[@]}"; do
    "$PYTHON" -m pip install --quiet --no-compile --no-warn-conflicts --only-binary=:all: \
      --python-version "$version" "${platforms[@]}" --target debian/tmp/wheels \
      -c requirements-dev.txt -r <("$PYTHON" tools/requirements.py "$1")
    cp -a debian/tmp/wheels/. "$site" && rm -r debian/tmp/wheels
  done
  rm -rf "$site"/{bin,apsw/sqlite_extra_binaries} "$site"/*.dist-info/{RECORD,REQUESTED}
  find "$site" -type d -name tests -prune -exec rm -r {} +
  find "$site" -type f \( -name '*.pyi' -o -name '*.[cah]' -o -name '*.pxd' \) -delete
  find "$site" -type f -exec chmod 644 {} +
}

list_bundled() {
  mkdir -p "$root/usr/share/doc/$package"
  "$PYTHON" debian/bundled.py "$site" >"$root/usr/share/doc/$package/bundled"
}

put() { install -D -m 644 "$1" "$root/$2"; }

if [ "$package" = edged-model ]; then
  site=$home/model-packages
  bundle model
  for shared in debian/edged/usr/lib/edged/site-packages/*; do rm -rf "${site:?}/${shared##*/}"; done
  list_bundled
  debian/llama.sh "$CACHE" "$site"
  install -D -m 644 -t "$root/usr/share/edged/models" "$MODELS"/default{,-embedding}.{gguf,json}
  ln -s ../../share/edged/models "$home/models"
  exit
fi

bundle base
list_bundled
"$PYTHON" -m build --wheel --no-isolation --outdir debian/tmp >/dev/null
"$PYTHON" -m zipfile --extract debian/tmp/edged-*.whl "$site" && rm debian/tmp/edged-*.whl

printf 'home = /usr/bin\ninclude-system-site-packages = true\n' >"$home/pyvenv.cfg"
for version in "${pythons[@]}"; do
  mkdir -p "$home/lib/python$version" && ln -s ../../site-packages "$home/lib/python$version/"
done
install -D -t "$home/bin" debian/as-daemon debian/set-up-python
printf '#!/usr/lib/edged/bin/python3 -P\nfrom edged.cli import main\n\nmain()\n' |
  install -D /dev/stdin "$root/usr/bin/edged"

share=$site/edged/share
mkdir -p "$root/usr/share/edged" && ln -s ../../lib/edged/site-packages/edged/share/{config,graphs,systemd} "$root/usr/share/edged/"
sed -i 's|/opt/edged/bin/edged|/usr/bin/edged|' "$share"/systemd/{edged.service,drop-ins/ros2.conf}
cp "$share"/systemd/edged.{service,sysusers} debian/
put systemd/edged.modules usr/lib/modules-load.d/edged.conf
put systemd/60-edged.rules lib/udev/rules.d/60-edged.rules
put debian/edged.yaml usr/share/edged/edged.yaml
"${edged[@]}" schema site | put /dev/stdin usr/share/edged/edged.schema.json

"${edged[@]}" completion bash | put /dev/stdin usr/share/bash-completion/completions/edged
"${edged[@]}" completion zsh | put /dev/stdin usr/share/zsh/vendor-completions/_edged
"${edged[@]}" completion fish | put /dev/stdin usr/share/fish/vendor_completions.d/edged.fish
"$PYTHON" -B tools/man.py "$root/usr/share/man/man1"
