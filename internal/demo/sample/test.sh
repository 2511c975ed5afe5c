failed=0
expect() {
	got=$(echo "$2" | "$1")
	[ "$got" = "$3" ] && return
	echo "FAIL $1: got '$got', want '$3'"
	failed=1
}
for file in lib/*.sh tests/*.sh; do . "./$file"; done
exit $failed
