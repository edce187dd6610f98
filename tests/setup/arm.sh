#!/bin/sh
# Put what an arm64 virtual machine needs in CACHE/arm-kernel: Debian's kernel as
# vmlinuz, a network driver, and a static busybox.  qemu and cpio come from the host's packages.
set -eu
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/common.sh"

begin_entry arm-kernel
use_debian arm64 bookworm

# The kernel's package is named after its version; the metapackage knows which.
kernel=$(apt-cache -c "$apt/apt.conf" depends linux-image-arm64 |
	sed -n 's/^ *Depends: \(linux-image-\)/\1/p')
[ -n "$kernel" ] || die "linux-image-arm64 depends on no kernel"
unpack_debs "$scratch" "$kernel" busybox-static

mv "$scratch"/boot/vmlinuz-* "$stage/vmlinuz"
mv "$scratch"/lib/modules/*/kernel/drivers/net/ethernet/intel/e1000/e1000.ko "$stage"
mv "$scratch/bin/busybox" "$stage/busybox"
finish_entry
