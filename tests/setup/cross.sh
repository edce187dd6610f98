#!/bin/sh
# usage: cross.sh aarch64|armv7|x86_64
#
# Put musl and the kernel's headers for an architecture in CACHE/sysroot-ARCH,
# as include/ and lib/.  The compiler comes from the host's packages.
set -eu
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/common.sh"

case $* in
aarch64) debian=arm64 gnu=aarch64-linux-gnu musl=aarch64-linux-musl ;;
armv7) debian=armhf gnu=arm-linux-gnueabihf musl=arm-linux-musleabihf ;;
x86_64) debian=amd64 gnu=x86_64-linux-gnu musl=x86_64-linux-musl ;;
*) die "usage: cross.sh aarch64|armv7|x86_64" ;;
esac

begin_entry "sysroot-$1"
use_debian "$debian" bookworm
unpack_debs "$scratch" musl-dev linux-libc-dev

cd "$scratch/usr"
mv "include/$musl" "$stage/include"
mv "lib/$musl" "$stage/lib"
mv include/linux include/asm-generic "include/$gnu/asm" "$stage/include"
finish_entry
