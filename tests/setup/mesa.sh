#!/bin/sh
# Put a real Mesa that needs no GPU in CACHE/mesa: turnip, the Vulkan driver for
# Adreno, over a shim that plays the kernel's part and draws nothing.
#
# CACHE/mesa/run PROGRAM [ARG...] then runs a program on it.
set -eu
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/common.sh"

begin_entry mesa
use_debian "$(dpkg --print-architecture)" trixie trixie-backports
unpack_debs "$stage" --with-depends \
	mesa-vulkan-drivers/trixie-backports mesa-drm-shim/trixie-backports

# This Mesa may need a newer C library than the host has, so a program starts
# through the loader that came with it.  The links hide the architecture.
(
	cd "$stage"
	ln -s usr/lib/*-linux-gnu* libs
	ln -s libs/ld-linux*.so.? ld.so
)

cat >"$stage/run" <<'EOF'
#!/bin/sh
set -eu
: "${1:?usage: run PROGRAM [ARG...]}"
mesa=$(CDPATH='' cd "$(dirname "$0")" && pwd)

# The loader does not search PATH.
program=$(command -v "$1") || {
	echo "$0: $1: not found" >&2
	exit 127
}
shift

export VK_DRIVER_FILES="$mesa/usr/share/vulkan/icd.d/freedreno_icd.json"
export VK_LOADER_LAYERS_DISABLE='~implicit~'
export MESA_VK_WSI_DEBUG=sw
export MESA_SHADER_CACHE_DISABLE=true
exec "$mesa/ld.so" --library-path "$mesa/libs" \
	--preload libfreedreno_noop_drm_shim.so "$program" "$@"
EOF
chmod +x "$stage/run"
finish_entry
