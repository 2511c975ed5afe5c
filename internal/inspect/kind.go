package inspect

import (
	"ralph/internal/lexer"
	"ralph/internal/text"
)

// Kind is what a file is for.
type Kind string

// The kinds. What is not known to be anything else is Code, as manifests and data are.
const (
	Code    Kind = "code"
	Test    Kind = "test" // also fixtures, golden files, snapshots, helpers and set-up
	NotCode Kind = "not-code"
)

const fixtureFolders = `testdata|test[-_]data|_*(?:test[-_]?)?fixtures?_*|__snapshots__|snapshots?/.*\.snap$|goldens?`

var (
	fixture    = text.Regexp(`(?i)(?:^|/)(?:` + fixtureFolders + `)(?:/|$)|\.(?:golden|snap|ambr)$|\.approved\.\w+$`)
	testFolder = text.Regexp(`(?:^|/)(?:[Tt]ests?|__tests?__|__mocks__|e2e|cypress|test[-_]?(?:utils?|helpers?|` +
		`support)|` +
		`(?:unit|integration|functional|acceptance|e2e)[-_]tests?|[\w.]+\.\w*Tests?|\w+Tests|` +
		`src/\w+Test|testFixtures)/|^(?:testing|t)/|^features/.*(?:\.feature$|steps|support/)`)
	specFolder = text.Regexp(`(?:^|/)spec/.*\.(?:rb|[cm]?[jt]sx?|lua|sh|cr|exs?)$|^spec/.*/.*\.(?:ya?ml|json)$`)
	testName   = text.Regexp(`(?:^|/)(?:test_[^/]*\.(?:py|rb|c|cc|cpp|sh|lua|rs)|tests?\.(?:py|rs|[cm]?[jt]s)|` +
		`conftest\.py|pytest\.ini|setupTests\.\w+|(?:jest|vitest|playwright|karma)\.(?:setup|conf|config)\.\w+|` +
		`\.mocharc[.\w]*|\.rspec|phpunit\.xml[.\w]*|(?:test|spec)[-_.]?(?:helpers?|utils?|setup)\.\w+)$|` +
		`[._-](?:tests?|spec|unittest|cy|test-d)\.(?:go|py|rs|rb|exs|[cm]?[jt]sx?|c|cc|cpp|cxx|sh|bash|lua|dart|` +
		`php)$|` +
		`(?:\wTests?|[a-z\d]IT|TestCase)\.(?:java|kt|scala|groovy|cs|fs|php|swift|m|cpp)$|\.bats$`)
	aboutProject = text.Regexp(`(?i)(?:^|/)(?:readme|licen[cs]e|copying|notice|authors|contributors|changelog|` +
		`changes|` +
		`history|news|codeowners)(?:-\w+)?(?:\.(?:md|rst|txt))?$`)
	prose = text.Regexp(`(?i)\.(?:md|markdown|mdx|mdc|rst|adoc|org|txt|rdoc|pod|[1-9]|png|jpe?g|gif|svg|webp|ico|` +
		`pdf)$|` +
		`(?:^|/)\.(?:gitignore|editorconfig|mailmap|git-blame-ignore-revs|gitkeep|keep)$|` +
		`^\.(?:github|gitlab|circleci|vscode|idea|changeset|beads)/|^\.(?:gitlab-ci|travis|readthedocs|` +
		`pre-commit-config)\.ya?ml$`)
	buildText = text.Regexp(`(?i)(?:^|/)(?:CMakeLists|(?:[\w-]*requirements|constraints)[^/]*|requirements/.*)\.txt$`)
	docFolder = text.Regexp(`^(?:docs?|documentation|man)/`)
	foreign   = text.Regexp(`(?:^|/)(?:vendor|node_modules|third[-_]party|dist)/|\.min\.js$|\.pb\.go$|_pb2\w*\.py$`)
)

// KindOf goes by the path alone, and the habits of each ecosystem.
func KindOf(path string) Kind {
	switch {
	case fixture().MatchString(path), testName().MatchString(path):
		return Test
	case aboutProject().MatchString(path), docFolder().MatchString(path) && lexer.SyntaxOf(path) == nil:
		return NotCode
	case testFolder().MatchString(path), specFolder().MatchString(path):
		return Test
	case prose().MatchString(path) && !buildText().MatchString(path) && lexer.SyntaxOf(path) == nil:
		return NotCode
	}
	return Code
}
