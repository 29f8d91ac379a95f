#!/usr/bin/env bash
# Unpacks the real network managers for tests/network, which runs them in namespaces of its own.
# They are not installed, since that would start them on this machine's network.
set -euo pipefail
out=$(realpath -m "$1")
rm -rf "$out" && mkdir -p "$out"
mmdebstrap --quiet --variant=extract --hook-dir=/usr/share/mmdebstrap/hooks/merged-usr \
  --include=dbus,dnsmasq-base,modemmanager,network-manager,polkitd,systemd \
  bookworm "$out/root" http://deb.debian.org/debian
rm -rf "$out"/root/usr/share/{doc,locale,man} "$out/root/var/cache/apt"
mkdir -p "$out"/root/{proc,run,sys}
touch "$out/ready"
