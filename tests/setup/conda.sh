#!/bin/sh
# usage: conda.sh NAME PACKAGE...
#
# Put packages from conda-forge in CACHE/NAME.  This needs micromamba on PATH.
set -eu
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/common.sh"

begin_entry "$1"
shift
command -v micromamba >/dev/null || die "$* needs micromamba, which is missing"
say "fetching $* from conda-forge"
rmdir "$stage"
micromamba create --quiet --yes --root-prefix "$cache/.mamba" \
	--prefix "$stage" --relocate-prefix "$entry" \
	--override-channels --channel conda-forge "$@" >&2
finish_entry
