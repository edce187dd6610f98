# shellcheck shell=sh disable=SC3067
# Start the agent on a target that has a shell, storing it first if need be.
# The client sends this script, and later lines and bytes, on stdin. No line of
# it may hold a backslash, which echo may rewrite on the way.
reply() {
	echo
	echo "profbox-reply $*"
}

make_private() {
	mkdir -p "$1" && [ ! -L "$1" ] && [ -O "$1" ] && chmod 700 "$1"
}

allows_execution() {
	echo >"$1" && chmod 700 "$1" && "$1"
}

# The agent fails before it replies if its content does not have this hash.
# Success is not 0, which a shell also gives for a file that a crash emptied.
start() {
	[ -f "$copy" ] && "$copy" --agent "$hash"
	[ $? != 100 ] || exit 0
}

# The client either sends the bytes now, or copies the file in and says so.
receive() {
	reply "send $part"
	read -r way || return
	[ "$way" = copied ] || head -c "$size" >"$part" || return
	chmod 700 "$part" && mv -f "$part" "$copy"
}

reply "$(uname -m || getprop ro.product.cpu.abi)"
read -r hash size client chosen || exit
set -- "${HOME:+$HOME/.cache}" "$TMPDIR" /tmp /data/local/tmp /var/tmp /dev/shm /run
[ -z "$chosen" ] || set -- "$chosen"
user=$(id -u 2>&-)
for base; do
	folder=$base/profbox-$user
	copy=$folder/profbox-$hash
	part=$copy.$client.$$ # pods that share a volume may have the same pid
	{ [ "$base" ] && make_private "$folder"; } 2>&- || continue
	start
	if allows_execution "$part" 2>&-; then
		receive && start
		rm -f "$part"
		reply "cannot store or run profbox in $folder"
		exit
	fi
	rm -f "$part"
	rmdir "$folder" 2>&-
done
reply "none of these folders is writable and allows execution: $*"
