# shellcheck shell=sh
# Sourced by the set-up scripts: the cache, and Debian packages unpacked into
# it without root and without a change to the host's own.
#
# PROFBOX_CACHE moves the cache.  DEBIAN_MIRROR replaces the mirror that the
# host's apt uses.  To fetch an entry afresh, remove its directory.

cache=${PROFBOX_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/profbox}
case $cache in
/*) ;;
*) cache=$PWD/$cache ;;
esac

say() {
	printf '%s: %s\n' "${0##*/}" "$*" >&2
}

die() {
	say "$@"
	exit 1
}

# begin_entry NAME
# End the script if the cache has NAME.  Otherwise make two empty directories:
# $stage, which becomes the entry, and $scratch, which is thrown away.
begin_entry() {
	entry=$cache/$1
	[ ! -d "$entry" ] || exit 0

	# Another run may finish the entry while we wait for the lock.
	mkdir -p "$cache"
	exec 9>"$cache/.$1.lock"
	flock 9
	[ ! -d "$entry" ] || exit 0

	stage=$entry.part
	scratch=$(mktemp -d)
	trap 'rm -rf "$stage" "$scratch"' EXIT
	trap 'exit 1' HUP INT TERM
	rm -rf "$stage"
	mkdir "$stage"
	# Root's apt downloads as another user, who has to get in.
	chmod 755 "$scratch"
}

# An entry gets its name last, so one that exists is complete.
finish_entry() {
	mv "$stage" "$entry"
}

# Only the package lists tell Debian's archive from a vendor's for certain, but
# a fresh container has none.  There, go by the name of the release.
# shellcheck disable=SC2016 # apt expands $(REPO_URI)
host_mirrors() {
	apt-get indextargets --format '$(REPO_URI)' 'Label: Debian'
	grep -qx ID=debian /etc/os-release || return 0
	apt-get indextargets --format '$(REPO_URI)' --no-release-info \
		"Release: $(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)"
}

# use_debian ARCH SUITE...
# Start an apt state in which nothing is installed.  The host's proxy and
# passwords still apply; its sources, pins and hooks do not.
use_debian() {
	mirror=${DEBIAN_MIRROR:-$(host_mirrors | sed -n 1p)}
	keyring=/usr/share/keyrings/debian-archive-keyring.gpg
	[ -n "$mirror" ] ||
		die "this host's apt has no Debian mirror: set DEBIAN_MIRROR"
	[ -r "$keyring" ] ||
		die "cannot read $keyring: install debian-archive-keyring"

	apt=$(mktemp -d "$scratch/apt.XXXXXX")
	chmod 755 "$apt"
	mkdir -p "$apt/lists/partial" "$apt/archives/partial" "$apt/empty"
	: >"$apt/status"
	cat >"$apt/apt.conf" <<-EOF
		#clear APT::Architectures;
		#clear APT::Default-Release;
		#clear APT::Update;
		APT::Architecture "$1";
		APT::Architectures { "$1"; };
		APT::Install-Recommends "false";
		Acquire::Languages "none";
		Acquire::Retries "3";
		Dir::Cache::archives "$apt/archives";
		Dir::Cache::pkgcache "$apt/pkgcache.bin";
		Dir::Cache::srcpkgcache "";
		Dir::State "$apt";
		Dir::State::lists "$apt/lists";
		Dir::State::status "$apt/status";
		Dir::Etc::SourceList "$apt/sources.list";
		Dir::Etc::SourceParts "$apt/empty";
		Dir::Etc::Preferences "/dev/null";
		Dir::Etc::PreferencesParts "$apt/empty";
	EOF

	say "fetching Debian's package lists: $*"
	shift
	options="signed-by=$keyring target=Packages"
	for suite; do
		echo "deb [$options] $mirror $suite main"
	done >"$apt/sources.list"
	apt_get update --error-on=any
}

apt_get() {
	apt-get -qq -c "$apt/apt.conf" "$@" >&2
}

# unpack_debs PREFIX [--with-depends] PACKAGE...
# Unpack packages from the suites of the last use_debian.  None of their
# scripts is run.
unpack_debs() {
	prefix=$1
	shift
	if [ "$1" = --with-depends ]; then
		shift
		say "fetching $*, with dependencies"
		apt_get install --download-only "$@"
	else
		say "fetching $*"
		# Root's apt downloads as a user who can write only here.
		(cd "$apt/lists/partial" && apt_get download "$@")
		mv "$apt"/lists/partial/*.deb "$apt/archives"
	fi
	mkdir -p "$prefix"
	for deb in "$apt"/archives/*.deb; do
		dpkg-deb -x "$deb" "$prefix"
		rm "$deb"
	done
}
