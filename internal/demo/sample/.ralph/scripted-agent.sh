# Plays the agent in `ralph demo`. It calls no model: every edit is written here.
prompt=$(cat)

say() {
	echo "$1"
	sleep 0.4
}

# add NAME BODY INPUT OUTPUT writes a function and its test.
add() {
	say "Writing lib/$1.sh and tests/$1.sh."
	printf '%s() { %s; }\n' "$1" "$2" >"lib/$1.sh"
	printf 'expect %s "%s" "%s"\n' "$1" "$3" "$4" >"tests/$1.sh"
}

# summarize writes README.md from its list. Every task that does so changes the same sentence.
summarize() {
	list=$(grep '^- ' README.md | sort -u)
	names=$(echo "$list" | sed 's/^- `\([a-z]*\).*/\1/' | xargs)
	printf '# txt\n\nText filters for the shell: %s.\n\n%s\n' "$names" "$list" >README.md
}

document() {
	say "Listing $1 in README.md."
	echo "- \`$1\`: $2" >>README.md
	summarize
}

if grep -q '^<<<<<<<' README.md; then
	say "Another task changed the same sentence of README.md."
	summarize
	say "Named both functions in it."
	exit
fi

case $RALPH_TASK in
T1)
	add upper 'tr a-z A-Z' 'ralph' 'RALPH'
	document upper 'capital letters'
	;;
T2)
	case $prompt in
	*'FAIL slug'*)
		say "The check shows that capitals get through."
		add slug 'tr "A-Z " "a-z-"' 'Hello World' 'hello-world'
		;;
	*)
		add slug 'tr " " -' 'Hello World' 'hello-world'
		say "Done! All tests pass."
		;;
	esac
	;;
T3)
	say "Reading lib/trim.sh for the conventions."
	add words 'wc -w | tr -d " "' 'one two three' '3'
	document words 'the number of words'
	;;
T4)
	add shout 'trim | upper | sed "s/$/!/"' '  hey ' 'HEY!'
	;;
T5)
	say "Reading lib/."
	say "The library has: $(ls lib | sed 's/\.sh$//' | xargs)."
	;;
T6)
	document slug 'lower case, with hyphens'
	document shout 'trimmed, in capitals, and loud'
	;;
esac
