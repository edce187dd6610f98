#!/bin/sh
# usage: packages.sh GROUP...
#
# Install the Debian or Ubuntu packages that a group of make targets needs and
# this machine lacks.  The groups are build, demo, test, test-all, fuzz, lint
# and bench, and the architectures of make dist.
set -eu
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/common.sh"

missing=

# A program counts wherever it came from.
need_program() {
	command -v "$1" >/dev/null || missing="$missing ${2:-$1}"
}

need_package() {
	for package; do
		dpkg-query -W -f '${Status}' "$package" 2>/dev/null |
			grep -q ' installed$' || missing="$missing $package"
	done
}

# Ubuntu's perf is a wrapper that wants the tools of the running kernel.
need_perf() {
	if perf --version >/dev/null 2>&1; then
		return
	elif ! grep -qx ID=ubuntu /etc/os-release; then
		need_package linux-perf
	else
		need_package linux-tools-common "linux-tools-$(uname -r)"
	fi
}

# The host's own gcc answers to its long name too.
need_compiler() {
	need_package debian-archive-keyring
	if [ "${1%%-*}" = "$(uname -m)" ]; then
		need_package gcc
	else
		need_program "$1-gcc" "gcc-$(echo "$1" | tr _ -)"
	fi
}

need_group() {
	case $1 in
	build)
		need_package gcc musl-tools linux-libc-dev
		;;
	demo)
		need_group build
		need_program node nodejs
		need_package python3
		;;
	test)
		need_group demo
		need_perf
		need_package libc6-dev check liblz4-dev time
		need_program pkg-config
		need_program jq
		need_program cmark-gfm
		need_program strace
		need_program ip iproute2
		need_program zsh
		need_program npm
		;;
	fuzz)
		need_group test
		need_package clang libclang-rt-dev
		;;
	test-all)
		need_group fuzz
		need_package libvulkan-dev debian-archive-keyring
		need_program qemu-system-aarch64 qemu-system-arm
		need_program cpio
		need_group ssh
		need_package dropbear-bin
		need_package gunicorn openmpi-bin
		need_program chromium
		need_program go golang-go
		need_program esbuild
		;;
	lint)
		need_group test
		need_package libvulkan-dev
		for program in clang-format clang-tidy cppcheck shellcheck mandoc mypy npm; do
			need_program $program
		done
		;;
	bench)
		need_group demo
		need_perf
		need_group ssh
		need_package python3-psutil bpftrace iproute2
		need_program chromium
		need_program npm
		;;
	ssh)
		need_package openssh-client openssh-server
		need_program socat
		;;
	x86_64) need_compiler x86_64-linux-gnu ;;
	aarch64) need_compiler aarch64-linux-gnu ;;
	armv7) need_compiler arm-linux-gnueabihf ;;
	*) die "no group is called $1" ;;
	esac
}

command -v apt-get >/dev/null ||
	die "this is not Debian or Ubuntu; install a musl compiler and name it in CC"
for group; do
	need_group "$group"
done
[ -n "$missing" ] || exit 0

# shellcheck disable=SC2046,SC2086 # the list is split on purpose
set -- $(printf '%s\n' $missing | sort -u)
sudo=
[ "$(id -u)" = 0 ] || sudo=sudo
say "installing${sudo:+ with sudo}: $*"
$sudo apt-get -qq update
$sudo env DEBIAN_FRONTEND=noninteractive \
	apt-get -qq install --no-install-recommends "$@" >/dev/null
