package toolchain

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"

	"ralph/internal/text"
)

// ScriptFiles returns the names of the files in which a program looks for its scripts.
func ScriptFiles(program string) []string {
	return strings.Fields(map[string]string{
		"just": justfiles, "task": taskfiles, "composer": "composer.json", "deno": denoFiles,
	}[program])
}

// Scripts returns the commands that a file defines, by name: its scripts, tasks, recipes or targets.
// What one depends on is written as a call.
func Scripts(file, source string) map[string]string {
	among := func(names string) bool { return slices.Contains(strings.Fields(names), path.Base(file)) }
	switch {
	case among("package.json composer.json"):
		return jsonScripts(source, "scripts")
	case among(denoFiles):
		return jsonScripts(commentLine().ReplaceAllString(source, ""), "tasks")
	case among(makefiles):
		return makeTargets(source)
	case among(justfiles):
		return justRecipes(source)
	case among(taskfiles):
		return taskfileTasks(source)
	}
	return nil
}

var (
	commentLine = text.Regexp(`(?m)^\s*(//.*|/\*(?s:.*?)\*/)`)
	makeRule    = text.Regexp(`(?m)^([^\s:=#][^\n:=#]*)::?(?:([^:=\n#][^\n#]*))?(?:#.*)?$` +
		`((?:\n+(?:\t|#|if|else|endif).*)*)`)
	makeVariable = text.Regexp(`(?m)^(?:export +)?(\w+)[ \t]*[:?+]*=[ \t]*(.*)`)
	makeUse      = text.Regexp(`\$[({]\w+[)}]`)
	// A recipe with a parameter that must be given does not match.
	justRecipe = text.Regexp(`(?m)^@?([\w-]+)(?: +(?:\*\$?[\w-]+|[+*]?\$?[\w-]+ *= *(?:"[^"]*"|'[^']*'|[^\s:]+)))* *:` +
		`([^=\n#][^\n#]*)?(?:#.*)?$((?:\n+[ \t].*)*)`)
)

func jsonScripts(source, key string) map[string]string {
	scripts := map[string]string{}
	for name, value := range gjson.Get(source, key).Map() {
		steps := value.Array()
		if value.IsObject() {
			steps = value.Get("command").Array()
			for _, dependency := range value.Get("dependencies").Array() {
				scripts[name] += "task " + dependency.Str + "\n"
			}
		}
		for _, step := range steps {
			scripts[name] += step.Str + "\n"
		}
		if strings.TrimSpace(scripts[name]) == "" || strings.Contains(scripts[name], "no test specified") {
			delete(scripts, name)
		}
	}
	return scripts
}

func makeTargets(source string) map[string]string {
	source = strings.ReplaceAll(source, "\\\n", " ")
	targets, variables := map[string]string{}, map[string]string{"MAKE": "make"}
	for _, m := range makeVariable().FindAllStringSubmatch(source, -1) {
		variables[m[1]] = strings.TrimSpace(variables[m[1]] + " " + m[2])
	}
	expand := func(s string) string {
		return makeUse().ReplaceAllStringFunc(s, func(use string) string {
			const longest = 500 // or variables that repeat each other could fill the memory
			return text.Head(variables[use[2:len(use)-1]], longest)
		})
	}
	for _, m := range makeRule().FindAllStringSubmatch(source, -1) {
		for name := range strings.FieldsSeq(m[1]) {
			targets[name] += expand(expand("make " + m[2] + m[3] + "\n"))
		}
	}
	return targets
}

func justRecipes(source string) map[string]string {
	recipes := map[string]string{}
	for _, m := range justRecipe().FindAllStringSubmatch(source, -1) {
		recipes[m[1]] += "just " + strings.ReplaceAll(m[2], "&&", "") + m[3] + "\n"
	}
	return recipes
}

func taskfileTasks(source string) map[string]string {
	var taskfile struct{ Tasks map[string]any }
	_ = yaml.Unmarshal([]byte(source), &taskfile) // a broken one has no tasks
	tasks := map[string]string{}
	for name, task := range taskfile.Tasks {
		tasks[name] = taskText("", task)
	}
	return tasks
}

// taskText writes a task of a Taskfile with one line for each command or setting.
func taskText(key string, value any) (lines string) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			lines += taskText(key, item)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			lines += taskText(key, value[key])
		}
	case bool:
		if value {
			return key + ": true\n"
		}
	case string:
		switch key {
		case "desc", "summary":
		case "deps", "task":
			return "task " + value + "\n"
		case "", "cmd", "cmds":
			return value + "\n"
		default:
			return key + ": " + value + "\n"
		}
	}
	return lines
}

var (
	stepBreak = text.Regexp(`[;&|\n]+`)
	onlySays  = text.Regexp(`^[\s@-]*(echo\b|printf\b|#)`)
	call      = text.Regexp(`(?:\b(?:npm|pnpm|yarn|bun|run-[sp]|npm-run-all2?|make|just|task|composer)[ :]|^@\w\S*$).*`)
	notCall   = text.Regexp(`\b(exec|dlx) `)
	callWord  = text.Regexp(`[\w*][\w:.*-]*`)
)

// stepsOf returns the commands that a script comes to, through its hooks and the scripts that it calls.
func stepsOf(scripts map[string]string, name string) (steps []string) {
	names, seen := slices.Sorted(maps.Keys(scripts)), map[string]bool{}
	for unread := []string{name}; len(unread) > 0; unread = unread[1:] {
		if name = unread[0]; seen[name] || scripts[name] == "" {
			continue
		}
		seen[name], unread = true, append(unread, "pre"+name, "post"+name)
		for _, step := range stepBreak().Split(scripts[name], -1) {
			if onlySays().MatchString(step) {
				continue
			}
			if steps = append(steps, step); notCall().MatchString(step) {
				continue
			}
			for _, called := range callWord().FindAllString(strings.TrimPrefix(call().FindString(step), "npm:"), -1) {
				for _, other := range names {
					if matches, _ := path.Match(called, other); matches && called[0] != '*' {
						unread = append(unread, other)
					}
				}
			}
		}
	}
	return steps
}

// A flaw is a reason not to take a script for a check.
type flaw struct {
	why         string
	has, unless text.Pattern
	// bearable means that tests with this flaw are better than none.
	bearable bool
}

var flaws = []flaw{
	{
		why: "waits for changes",
		has: text.Regexp(`--(watch(All)?|ui)(\s|$|=true)|\b(tsc|mocha|vitest|ava)\b.* -w(\s|$)|^watch: true|` +
			`(^|[\s/])(nodemon|watchexec|entr|ptw|cargo watch|vitest (watch|dev)|cypress open|ng test|mix test\.watch)(\s|$)`),
		unless: text.Regexp(`--watch(All)?[= ]false|--no-watch`),
	},
	{
		why: "publishes or deploys",
		has: text.Regexp(`\b(npm|pnpm|yarn|bun|cargo|poetry|uv|deno|jsr|changeset|lerna|gradlew?) publish\b|hex\.publish|` +
			`\b(git|docker|gem|nuget) push\b|\b(twine upload|semantic-release|(goreleaser|gh) release)\b|` +
			`\b(kubectl (apply|delete)|terraform (apply|destroy)|helm (install|upgrade))\b|\b(deploy|publish)\.sh\b|` +
			`\b(mvnw?|vercel|netlify|firebase|wrangler|fly|flyctl|serverless|sls|cdk|sam|gcloud|kamal)\b.* deploy\b`),
		unless: text.Regexp(`--dry-run`),
	},
	{
		why: "rewrites files", bearable: true,
		has: text.Regexp(`--(fix|write|apply(-unsafe)?|auto-?correct(-all)?|in-place|update-?[sS]napshots?)(\s|$|=true)|` +
			`\b(gofmt|goimports|gofumpt|prettier|shfmt)\b.* -\w*w\b|\brubocop\b.* -[aA]\b|\bclang-format\b.* -i\b|` +
			`\b(jest|vitest)\b.* (-u|--update)(\s|$)|(^|[\s/@])((go|cargo( \+\S+)?|deno|dprint|terraform) fmt|` +
			`(ruff|mix|dotnet) format|black|isort|pint|php-cs-fixer fix|phpcbf|rector|vue-cli-service lint|` +
			`pre-commit run|spotless:?[aA]pply)(\s|$)`),
		unless: text.Regexp(` --?(check|diff|dry-run|test|verify-no-changes|no-fix)\b`),
	},
	{
		why: "works outside the sandbox", bearable: true,
		has:    text.Regexp(`(^|[\s@])(sudo|docker|docker-compose|podman) `),
		unless: text.Regexp(`--version`),
	},
}

// flawOf returns the gravest flaw of some steps, or none.
func flawOf(steps []string) flaw {
	for _, f := range flaws {
		shows := func(step string) bool { return f.has().MatchString(step) && !f.unless().MatchString(step) }
		if slices.ContainsFunc(steps, shows) {
			return f
		}
	}
	return flaw{}
}
