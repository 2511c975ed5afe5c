package text

var (
	markup = Regexp("[\\\\`*_~\\[\\]<>&|$#]")
	// A forge finds mentions, issues and addresses after it has read the escapes. On Gitea, !1 is a pull request.
	forgeLink = Regexp(`(?i)[@#]|!\b|\bgh-|\bwww\b|:/`)
	// Where nothing is escaped, a sign counts only before a name or a number.
	plainLink = Regexp(`(?i)[@#!]\b|\bgh-\b|:/`)
)

// Inert makes someone else's text into Markdown that formats nothing, links to nothing and notifies nobody.
func Inert(s string) string {
	return forgeLink().ReplaceAllString(markup().ReplaceAllString(Clean(s), `\$0`), "$0&#8288;") // a word joiner
}

// Unlinked is Inert for what is not read as Markdown, such as a title, code or a commit message.
func Unlinked(s string) string { return plainLink().ReplaceAllString(Clean(s), "$0\u2060") }
