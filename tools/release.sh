#!/usr/bin/env bash
# Builds all that a release has, in a clone of HEAD, so that nothing uncommitted gets in.
set -euo pipefail
cd "$(dirname "$0")/.."
out=$PWD/dist/release clone=$(mktemp -d)
trap 'rm -rf "$clone"' EXIT

git diff --quiet HEAD || echo "==> The changes that are not committed are left out" >&2
git clone --quiet . "$clone"
mkdir -p dist/cache "$clone/dist" && ln -s "$PWD/dist/cache" "$clone/dist/cache"
make -C "$clone" --no-print-directory deb
(cd "$clone" && .venv/bin/python -m build --no-isolation --outdir dist . >/dev/null)

rm -rf "$out" && mkdir "$out" && mv "$clone"/dist/*.{deb,whl,tar.gz} "$out"
cd "$out" && sha256sum -- * | tee "$clone/sums" && mv "$clone/sums" SHA256SUMS
