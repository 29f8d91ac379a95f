#!/usr/bin/env bash
# A clean amd64 root file system, with what a minimal install has and what the packages depend on.
# usage: root.sh SUITE FOLDER
set -euo pipefail
suite=$1 out=$(realpath -m "$2") options=() packages=libgomp1,python3,systemd
mirror=http://deb.debian.org/debian
mkdir -p "${out%/*}" && rm -rf "$out.new"

case $suite in
  jammy | noble)
    keyring=${out%/*}/keyring
    # Debian 12 does not have Ubuntu's keys, and Debian 13 does.
    [ -d "$keyring/usr/share/keyrings" ] ||
      mmdebstrap --quiet --variant=extract --include=ubuntu-archive-keyring trixie "$keyring" "$mirror"
    options=(--keyring="$keyring/usr/share/keyrings/ubuntu-archive-keyring.gpg")
    mirror=$(printf 'deb http://archive.ubuntu.com/ubuntu %s main universe\n' "$suite" "$suite-updates")
    [ "$suite" != jammy ] || packages+=,python3.11
    ;;
esac
mmdebstrap --quiet --variant=apt --arch=amd64 --include="$packages" "${options[@]}" "$suite" "$out.new" "$mirror"
mv "$out.new" "$out"
