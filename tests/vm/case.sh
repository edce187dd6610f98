# shellcheck shell=sh
# What a case has.  It runs under sh -e in an empty folder, with $ARCH's applets,
# puppet and fake tracy-capture on PATH.

# launch COMMAND...: run it in the present mode.  Under "android", only static
# musl programs can follow.
launch() {
	case $MODE in
	plain) "$@" ;;
	pid1) unshare -pf --mount-proc "$@" ;;
	android) puppet filter android exec "$@" ;;
	esac
}

# exits STATUS COMMAND...
exits() {
	wanted=$1 status=0
	shift
	"$@" || status=$?
	[ "$status" = "$wanted" ]
}

# script FILE WORD...: make a program that does these verbs of the puppet's.
script() {
	file=$1
	shift
	printf '%s\n' "#!/$ARCH/puppet script" "$@" >"$file"
	chmod +x "$file"
}

# as_user WORD...
as_user() {
	mkdir -p /etc
	echo 'user:x:1000:1000::/:/busybox/sh' >/etc/passwd
	su user -c "PATH=$PATH $*"
}
