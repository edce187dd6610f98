#!/bin/sh
# usage: arm-packages.sh NAME PACKAGE...
#
# Put Debian's arm64 packages, with their dependencies, in CACHE/NAME: a payload
# for the virtual machine.
set -eu
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/common.sh"

begin_entry "$1"
shift
use_debian arm64 bookworm
unpack_debs "$stage" --with-depends "$@"
rm -rf "$stage/usr/share/doc" "$stage/usr/share/man" "$stage/usr/share/locale"
finish_entry
