#!/bin/sh
# usage: npm.sh NAME VERSION [FOLDER]
#
# Put a package from npm, without its dependencies, in CACHE/FOLDER, which
# is by default its name.
set -eu
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/common.sh"

begin_entry "${3:-$1}"
say "fetching $1 $2 from npm"
(cd "$scratch" && npm pack --silent "$1@$2" >/dev/null)
tar -C "$stage" --strip-components=1 -xf "$scratch"/*.tgz
finish_entry
