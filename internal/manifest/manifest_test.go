package manifest_test

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"ralph/internal/git"
	"ralph/internal/manifest"
	"ralph/internal/worktest"
)

func TestMain(m *testing.M) { worktest.Main(m) }

const conflict, clean = "a conflict", "git sees no conflict"

func join(t rapid.TB, repo *git.Repo, file, base, ours, theirs string) string {
	blob := func(whole string) git.Entry {
		id, err := repo.WriteBlob([]byte(whole))
		if err != nil {
			t.Fatal(err)
		}
		return git.Entry{ID: id}
	}
	c, err := repo.Diff3(git.Sides{Base: blob(base), Ours: blob(ours), Theirs: blob(theirs)})
	if err != nil {
		t.Fatal(err)
	}
	if len(c.Hunks) == 0 {
		return clean
	}
	if joined, ok := manifest.Join(file, base, ours, theirs, c); ok {
		return joined
	}
	return conflict
}

// cases hold the base, ours, theirs and the result. Each goes in the place of a frame's "%", with "|" for a line end.
type cases map[string][4]string

func (all cases) run(t *testing.T, file, frame string) {
	repo := worktest.New(t, "", nil).Env.Repo
	for name, c := range all {
		t.Run(name, func(t *testing.T) {
			for _, dress := range []*strings.Replacer{
				strings.NewReplacer("|", "\n", "$", "\n"), strings.NewReplacer("|", "\r\n", "$", ""),
			} {
				whole := func(part string) string {
					if part == conflict {
						return part
					}
					return dress.Replace(strings.Replace(frame, "%", part, 1) + "$")
				}
				worktest.Equal(t, "the result", join(t, repo, file, whole(c[0]), whole(c[1]), whole(c[2])), whole(c[3]))
			}
		})
	}
}

func TestPackageJSON(t *testing.T) {
	// table gives each entry, a name with perhaps "=" and a version, its own line.
	table := func(name, entries string) string {
		var lines []string
		for entry := range strings.FieldsSeq(entries) {
			key, version, _ := strings.Cut(entry, "=")
			lines = append(lines, "\t\t\""+key+`": "^1`+version+`"`)
		}
		return ",|\t\"" + name + "\": {|" + strings.Join(lines, ",|") + "|\t}"
	}
	deps := func(entries string) string { return table("dependencies", entries) }
	dev := func(entries string) string { return table("devDependencies", entries) }
	scripts := func(entries string) string { return table("scripts", entries) }
	const empty, emptyDev = ",|\t\"dependencies\": {}", ",|\t\"devDependencies\": {}"
	const exports, swapped = `,|	"exports": {"a": "1", "b": "2"}`, `,|	"exports": {"b": "2", "a": "1"}`
	cases{
		"both at the end":   {deps("a"), deps("a c"), deps("a b"), deps("a b c")},
		"both at the start": {deps("z"), deps("a c z"), deps("b d z"), deps("a b c d z")},
		"in npm's order":    {deps("a"), deps("a b-c"), deps("a b_c"), deps("a b_c b-c")},
		"an unsorted table": {deps("z a"), deps("z a m"), deps("z a y c"), deps("z a m y c")},
		"one is the same":   {deps("a"), deps("a b c"), deps("a b d"), deps("a b c d")},
		"both create it":    {"", deps("b"), deps("a"), deps("a b")},
		"each creates one":  {"", dev("a"), deps("b"), deps("b") + dev("a")},
		"both fill it":      {empty, deps("a"), deps("b"), deps("a b")},
		"each fills one":    {empty + emptyDev, deps("a") + emptyDev, empty + dev("b"), deps("a") + dev("b")},
		"changes further away": {scripts("s u") + deps("a"), scripts("r s u") + deps("a b"), scripts("s t u") + deps("a c"),
			scripts("r s t u") + deps("a b c")},

		"two versions":        {deps("a"), deps("a b=.1"), deps("a b=.2"), conflict},
		"two tables":          {"", deps("a"), dev("a"), conflict},
		"two distant tables":  {deps("m") + dev("n"), deps("a m") + dev("n y"), deps("m") + dev("a n z"), conflict},
		"we upgrade beside":   {deps("a"), deps("a=.1"), deps("a b"), conflict},
		"they upgrade beside": {deps("a"), deps("a b"), deps("a=.1"), conflict},
		"we remove beside":    {deps("a b"), deps("a"), deps("a b c"), conflict},
		"they remove beside":  {deps("a b"), deps("a b c"), deps("a"), conflict},
		"scripts":             {scripts("a"), scripts("a b"), scripts("a c"), conflict},
		"a script beside":     {"", scripts("a"), deps("b"), conflict},
		"overrides":           {"", table("overrides", "a"), table("overrides", "b"), conflict},
		"they sort":           {deps("z m"), deps("z m a"), deps("m z"), conflict},
		"they reorder keys":   {exports, exports + deps("a"), swapped + deps("b"), conflict},
		"they indent anew":    {deps("m"), deps("m n"), strings.ReplaceAll(deps("m x"), "\t", "  "), conflict},
		"a side is broken":    {deps("a"), deps("a b") + ",", deps("a c"), conflict},
	}.run(t, "web/package.json", git.BOM+"{|\t\"name\": \"app\"%|}")
}

func TestGoMod(t *testing.T) {
	block := func(lines ...string) string { return "||require (|\t" + strings.Join(lines, "|\t") + "|)" }
	const a, b, c, one = "x.io/a v1.0.0", "x.io/b v1.0.0", "x.io/c v1.0.0", "||require "
	const indirect, why = " // indirect", "// Pinned.|\t"
	cases{
		"in a block":         {block(a), block(a, c), block(a, b), block(a, b, c)},
		"the first of each":  {"", one + b, one + a, block(a, b)},
		"both open a block":  {one + a, block(a, c), block(a, b), block(a, b, c)},
		"an indirect one":    {"", one + a, one + b + one + c + indirect, block(a, b) + one + c + indirect},
		"with comments":      {block(a), block(a, c+" // ours"), block(a, why+b), block(a, why+b, c+" // ours")},
		"two versions":       {"", one + a, one + "x.io/a v1.1.0", conflict},
		"direct and not":     {"", one + a, one + a + indirect, conflict},
		"an upgrade beside":  {block(a), block(a, b), block("x.io/a v1.1.0"), conflict},
		"a replacement":      {"", one + a, one + b + "||replace x.io/b => ./b", conflict},
		"a comment is apart": {"", one + a, one + b + "||// The end.", conflict},
		"a side is broken":   {"", one + a, one + "x.io/b", conflict},
	}.run(t, "go.mod", "module app||go 1.21%")
}

func TestCargoToml(t *testing.T) {
	const deps, dev, unix = "||[dependencies]", "||[dev-dependencies]", "||[target.'cfg(unix)'.dependencies]"
	const a, b, c = `|a = "1"`, `|b = { version = "1", features = [|  "x",|] }`, "|c.workspace = true"
	const own, note = "||[dependencies.d]|version = '1'", "|# Why."
	cases{
		"at the end":         {deps + a, deps + a + c, deps + a + b, deps + a + b + c},
		"in an empty table":  {deps, deps + b, deps + a, deps + a + b},
		"both create it":     {"", unix + a, unix + c, unix + a + c},
		"each creates one":   {"", dev + a, deps + b, deps + b + dev + a},
		"a table of its own": {deps + a, deps + a + c, deps + a + own, deps + a + c + own},
		"with comments":      {deps, deps + a + " # y", deps + note + c + " # x", deps + a + " # y" + note + c + " # x"},
		"under a comment":    {deps + note + c, deps + note + b + c, deps + note + a + c, deps + note + a + b + c},
		"two spellings":      {deps, deps + "|x-y = '1'", deps + "|x_y = '1'", conflict},
		"two tables":         {"", deps + a, dev + a, conflict},
		"a new feature":      {own, own + "|optional = true", own + "|features = []", conflict},
		"features":           {"||[features]", "||[features]|a = []", "||[features]|b = []", conflict},
		"an empty table":     {deps, deps + a, deps + c + "||[workspace]", conflict},
		"a comment is apart": {deps, deps + a, deps + c + note, conflict},
		"a comment is gone":  {deps + note, deps + note + a, deps + c, conflict},
	}.run(t, "Cargo.toml", "[package]|name = 'app'%")
}

func TestPyprojectToml(t *testing.T) {
	list := func(items ...string) string { return "[|    " + strings.Join(items, "|    ") + "|]" }
	const deps, groups, poetry = "|dependencies = ", "||[dependency-groups]", "||[tool.poetry.group.dev.dependencies]"
	const a, b, c, old, recent = `"a>=1",`, `"B[x]",`, `"c",`, `"n<2; os_name=='nt'",`, `"n>=2; os_name!='nt'",`
	const include = `{ include-group = "x" },`
	cases{
		"on one line":     {deps + `["a"]`, deps + `["a", "c"]`, deps + `["a", "b"]`, deps + `["a", "b", "c"]`},
		"first on a line": {deps + `["c"]`, deps + `["b", "c"]`, deps + `["a", "c"]`, deps + `["a", "b", "c"]`},
		"both fill it":    {deps + "[]", deps + list(a, c), deps + list(b), deps + list(a, b, c)},
		"one opens it up": {deps + "[]", deps + list(a), deps + `["c"]`, deps + list(a, c)},
		"no last comma":   {deps + "[]", deps + list(`"a" # why`), deps + list(`"c"`), deps + list(`"a", # why`, `"c"`)},
		"two markers":     {deps + "[]", deps + list(a), deps + list(old, recent), deps + list(a, old, recent)},
		"a list and a group": {deps + "[]", deps + list(a), deps + "[]" + groups + "|dev = " + list(b),
			deps + list(a) + groups + "|dev = " + list(b)},
		"two groups": {"", groups + "|lint = " + list(a), groups + "|dev = " + list(b),
			groups + "|dev = " + list(b) + "|lint = " + list(a)},
		"a group in a group": {groups + "|dev = " + list(include), groups + "|dev = " + list(include, c),
			groups + "|dev = " + list(include, a), groups + "|dev = " + list(include, a, c)},
		"Poetry":        {"", poetry + "|b = '1'", poetry + "|a = '1'", poetry + "|a = '1'|b = '1'"},
		"two spellings": {"", deps + `["X.y"]`, deps + `["x_y"]`, conflict},
		"two versions":  {"", deps + `["a<2"]`, deps + `["a>=2"]`, conflict},
		"two tables":    {"", deps + list(a), groups + "|dev = " + list(a), conflict},
		"an upgrade":    {deps + `["a<2"]`, deps + `["a<3"]`, deps + `["a<2", "b"]`, conflict},
		"another list":  {"", `|keywords = ["a"]`, `|keywords = ["b"]`, conflict},
	}.run(t, "pyproject.toml", "[project]|name = 'app'%")
}

func TestAJoinIsWhatOneSideWouldHaveWrittenAfterTheOther(t *testing.T) {
	repo := worktest.New(t, "", nil).Env.Repo
	tables := rapid.SampledFrom([]string{"dependencies", "devDependencies", "peerDependencies"})
	packages := rapid.MapOfN(rapid.StringMatching(`[a-k]`), tables, 0, 4)
	write := func(sets ...map[string]string) string {
		all := map[string]map[string]string{"config": {"port": "1"}}
		for _, set := range sets {
			for name, table := range set {
				if all[table] == nil {
					all[table] = map[string]string{}
				}
				all[table][name] = "1"
			}
		}
		data, _ := json.MarshalIndent(all, "", "  ")
		return string(data) + "\n"
	}
	rapid.Check(t, func(t *rapid.T) {
		base, ours, theirs := packages.Draw(t, "base"), packages.Draw(t, "ours"), packages.Draw(t, "theirs")
		for name := range base {
			delete(ours, name)
			delete(theirs, name)
		}
		want := write(base, ours, theirs)
		clashes := func(name string) bool { return theirs[name] != "" && theirs[name] != ours[name] }
		if slices.ContainsFunc(slices.Collect(maps.Keys(ours)), clashes) {
			want = conflict
		}
		got := join(t, repo, "package.json", write(base), write(base, ours), write(base, theirs))
		if got != want && got != clean {
			t.Fatalf("got %s\nwant %s", got, want)
		}
	})
}
