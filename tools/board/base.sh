#!/usr/bin/env bash
# The parts of the ARM64 test guest that do not depend on edged's code: Debian, its kernel, and the
# i2c-stub module that the kernel leaves out. Nothing of the guest's runs here, so no emulation.
set -euo pipefail
out=$(realpath -m "$1")
rm -rf "$out" && mkdir -p "$out"/apt/{lists/partial,cache} && cd "$out"

mirror=http://deb.debian.org/debian
mmdebstrap --quiet --variant=extract --arch=arm64 --hook-dir=/usr/share/mmdebstrap/hooks/merged-usr \
  --include=apt,base-files,base-passwd,bash,coreutils,dash,diffutils,findutils,grep,gzip,init-system-helpers,libc-bin,perl-base,sed,usr-is-merged,util-linux \
  --include=busybox-static,dbus,iproute2,kmod,libgomp1,mount,polkitd,python3,systemd,systemd-sysv,udev \
  --extract-hook="cp \"\$1\"/var/cache/apt/archives/*.deb '$out/apt/'" bookworm root "$mirror"

# Their scripts have not run, so dpkg is told here that they are installed.
mkdir -p root/var/lib/dpkg/{info,updates} && echo 1 >root/var/lib/dpkg/info/format && echo arm64 >root/var/lib/dpkg/arch
for package in apt/*.deb; do
  name=$(dpkg-deb --show --showformat='${Package}' "$package")
  [ "$(dpkg-deb --field "$package" Multi-Arch)" != same ] || name+=:arm64
  echo /. >"root/var/lib/dpkg/info/$name.list"
  printf 'Status: install ok installed\n%s\n\n' "$(dpkg-deb --field "$package")"
done >root/var/lib/dpkg/status

echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror bookworm main" >apt/sources.list
touch apt/status
apt=(-qq -o APT::Architectures::=arm64 -o APT::Sandbox::User=root -o "Dir::State::lists=$out/apt/lists"
  -o "Dir::State::status=$out/apt/status" -o "Dir::Cache=$out/apt/cache"
  -o "Dir::Etc::sourcelist=$out/apt/sources.list" -o Dir::Etc::sourceparts=-)
apt-get "${apt[@]}" update
release=$(apt-cache "${apt[@]}" -q=0 depends linux-image-arm64:arm64 | grep -oP -m1 'Depends: linux-image-\K[^:]+')
series=$(cut -d. -f1,2 <<<"$release")
apt-get "${apt[@]}" download "linux-image-$release:arm64" "linux-headers-$release:arm64" \
  "linux-headers-${release%-arm64}-common" "linux-kbuild-$series" "linux-source-$series"
for package in *.deb; do dpkg-deb -x "$package" kernel; done

mkdir stub
tar -xf kernel/usr/src/linux-source-*.tar.xz --occurrence -O "linux-source-$series/drivers/i2c/i2c-stub.c" >stub/i2c-stub.c
echo 'obj-m := i2c-stub.o' >stub/Makefile
headers=$out/kernel/usr/src/linux-headers-$release
sed -i "s|/usr/src|$out/kernel/usr/src|" "$headers/Makefile"
make -s -C "$headers" M="$out/stub" ARCH=arm64 CROSS_COMPILE=aarch64-linux-gnu- CONFIG_DEBUG_INFO_BTF_MODULES= modules

modules=usr/lib/modules/$release
mkdir -p root/usr/lib/modules && mv "kernel/lib/modules/$release" "root/$modules"
rm -rf "root/$modules"/kernel/{sound,drivers/{gpu,infiniband,media,net/{ethernet,wireless},scsi,staging}}
cp stub/i2c-stub.ko "root/$modules/kernel/"
depmod -b root "$release"
mv kernel/boot/vmlinuz-* vmlinuz

mkdir -p initramfs/{bin,dev,modules,root}
cp root/bin/busybox initramfs/bin/
{
  echo '#!/bin/busybox sh'
  modprobe -d root -S "$release" -a --show-depends virtio_pci virtio_blk crc32c_generic ext4 |
    awk '$1 == "insmod" && !seen[$2]++ {print $2}' | while read -r module; do
      cp "$module" initramfs/modules/ && echo "busybox insmod /modules/${module##*/}"
    done
  echo 'busybox mount -t devtmpfs none /dev && busybox mount -t ext4 /dev/vda /root'
  echo 'exec busybox switch_root /root /lib/systemd/systemd'
} >initramfs/init
chmod +x initramfs/init
(cd initramfs && find . | cpio -o -H newc --quiet) >initrd

# What the packages' install scripts would have done.
cp root/usr/share/base-passwd/passwd.master root/etc/passwd
cp root/usr/share/base-passwd/group.master root/etc/group
ln -sf dash root/bin/sh
mkdir -p root/var/log/journal
python3 -m compileall -qq -j0 -f --invalidation-mode unchecked-hash -s root -p / root/usr/lib/python3.11
rm -rf root/var/run && ln -s /run root/var/run
rm -rf root/usr/share/{doc,locale,man} root/var/cache/apt/* apt initramfs kernel stub ./*.deb
touch ready
