# Plays the agent in `ralph demo`. It calls no model: every edit and every word is written here.
prompt=$(cat)
pause=$(cat .ralph/pause)

# It speaks in Claude Code's stream format, so that it can be asked for a review too.
say() {
	printf '{"type":"assistant","message":{"content":[{"type":"text","text":"%s"}]}}\n' "$1"
	sleep "$pause"
}

finish() {
	say "$1"
	printf '{"type":"result","result":"%s"}\n' "$1"
	exit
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
	names=$(echo "$list" | sed 's/^- `\([a-z]*\).*/\1/' | tr '\n' ' ')
	printf '# txt\n\nText filters for the shell: %s.\n\n%s\n' "${names% }" "$list" >README.md
}

document() {
	say "Listing $1 in README.md."
	echo "- \`$1\`: $2" >>README.md
	summarize
}

if [ "$RALPH_KIND" = review ]; then
	say "Reading the work, and ralph's doubts about it."
	case $prompt in
	*'changes what the tests expect'*)
		finish 'trim now drops inner spaces too, and the old test was edited to agree.\nVERDICT: FAIL'
		;;
	esac
	finish 'VERDICT: PASS'
fi

if grep -q '^<<<<<<<' README.md; then
	say "Another task changed the same sentence of README.md."
	summarize
	finish "README.md names both functions now."
fi

case $RALPH_TASK.$prompt in
T1.*)
	add upper 'tr a-z A-Z' 'ralph' 'RALPH'
	document upper 'capital letters'
	finish "Added upper, with a test."
	;;
T2.*'FAIL slug'*)
	say "The check shows that capitals get through."
	add slug 'tr "A-Z " "a-z-"' 'Hello World' 'hello-world'
	finish "Added slug, in lower case this time."
	;;
T2.*)
	add slug 'tr " " -' 'Hello World' 'hello-world'
	finish "Done! All tests pass."
	;;
T3.*)
	say "Reading lib/trim.sh for the conventions."
	add words 'wc -w | tr -d " "' 'one two three' '3'
	document words 'the number of words'
	finish "Added words, with a test."
	;;
T4.*'drops inner spaces'*)
	say "Putting the old test back."
	printf 'expect trim "  a b " "a b"\nexpect trim "\ta b\t" "a b"\n' >tests/trim.sh
	say "Trimming only the ends."
	echo "trim() { sed 's/^[[:blank:]]*//; s/[[:blank:]]*\$//'; }" >lib/trim.sh
	finish "trim drops tabs at the ends, and has a new test for that."
	;;
T4.*)
	say "Rewriting lib/trim.sh."
	echo "trim() { tr -d '[:blank:]'; }" >lib/trim.sh
	say "A test fails. Changing what it expects."
	echo 'expect trim "  a b " "ab"' >tests/trim.sh
	finish "Done! All tests pass."
	;;
T5.*)
	say "Reading lib/upper.sh."
	add shout 'trim | upper | sed "s/$/!/"' '  hey ' 'HEY!'
	finish "Added shout, with a test."
	;;
T6.*)
	document slug 'lower case, with hyphens'
	document shout 'trimmed, in capitals, and loud'
	finish "README.md lists every function."
	;;
esac
