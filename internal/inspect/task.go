package inspect

import (
	"path"
	"slices"
	"strings"

	"ralph/internal/lexer"
	"ralph/internal/text"
	"ralph/internal/work"
)

// TaskText returns all that people have asked of a task.
func TaskText(a work.Action) string {
	parts := append([]string{a.Task.Title, a.Def.Body}, a.Task.Remarks...)
	if a.Def.Round && a.Def.Instructions != nil {
		prompt, _ := a.Def.Instructions() // one that cannot be read asks for nothing
		parts = append(parts, prompt)
	}
	return strings.Join(parts, "\n")
}

var (
	clauseEnd = text.Regexp(`[.;!?]\s|\n`)
	forbids   = text.Regexp(`(?i)\b(?:not|never|don.?t|without|leave|avoid)\b(?:\W+\w+){0,5}\W*$`)
	refers    = text.Regexp(`(?i)\b(?:see|read|study|consult|follow(?:s|ing)?|obey|respect|per|like|using|` +
		`according to|refer to|look at|based on|similar to|mind|as in|` +
		`(?:described|explained|documented|defined|given|listed|specified|shown|stated|said) (?:in|by)|` +
		`(?:follow(?:s|ing)?|obey|respect|per|use|using|see|read)(?: \w+){1,3} (?:in|of|from))` +
		`(?: the| our| your)?[\s:@"'(\[` + "`" + `./]*$`)
	isSpared = text.Regexp(`(?i)^\W*(?:says|explains|describes|has the|(?:must|should|is to) (?:not|stay|remain)|` +
		`stays)\b`)
)

// asks reports whether a task names something as a thing to change, and not only to read or to leave alone.
func asks(task, name string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc(clauseEnd().Split(strings.ToLower(task), -1), func(clause string) bool {
		before, after, named := strings.Cut(clause, name)
		return named && !forbids().MatchString(before) && !refers().MatchString(before) &&
			!isSpared().MatchString(after)
	})
}

var (
	agentFile = text.Regexp(`(?i)(?:^|/)((?:(?-i:AGENTS?|CLAUDE|GEMINI|QWEN|CRUSH|WARP)(?:\.local|\.override)?\.md|` +
		`\.(?:cursor|windsurf|cline|roo)rules|\.(?:cursor|aider|gemini)ignore|\.mcp\.json|\.aider\.conf\.yml|` +
		`opencode\.jsonc?|copilot-instructions\.md|\.goosehints|\.vscode/mcp\.json|CODEOWNERS)$|` +
		`(?:\.(?:claude|cursor|codex|gemini|opencode|windsurf|clinerules|roo|continue|agents|amazonq|kiro|junie|` +
		`qwen|pi|cline)|` +
		`\.github/(?:instructions|prompts|agents|chatmodes|skills))/)`)
	// Some agents keep plans beside their settings.
	agentPlan  = text.Regexp(`(?:^|/)\.\w+/(?:plans|specs)/.*\.md$`)
	agentTopic = text.Regexp(`(?i)\bagents?'?s?'? (?:instructions|guidelines|rules|guide)\b|` +
		`\binstructions for (?:\w+ )?agents\b`)
)

// unasked finds an edit to what agents are told or allowed, or to who must review, that the task does not ask for.
func (r Rules) unasked(f File) []Finding {
	m := agentFile().FindStringSubmatch(f.Path)
	if m == nil || agentPlan().MatchString(f.Path) || fixture().MatchString(f.Path) || foreign().MatchString(f.Path) {
		return nil
	}
	name, what := strings.TrimSuffix(m[1], "/"), "instructions or permissions of agents"
	names := []string{name, f.Path}
	switch {
	case strings.EqualFold(name, "CODEOWNERS"):
		names, what = append(names, "code owner"), "code owners"
	case KindOf(f.Path) == NotCode:
		names = append(names, agentTopic().FindAllString(r.Task, -1)...)
	}
	if slices.ContainsFunc(names, func(name string) bool { return asks(r.Task, name) }) {
		return nil
	}
	return []Finding{firstChange(f, what)}
}

var scratchName = text.Regexp(`(?i)\.(?:log(?:\.\d+)?|tmp|temp|bak|backup|old|orig|rej|sw[op]|pid|pyc|` +
	`stackdump)$|~$|` +
	`(?:^|/)(?:nohup\.out|a\.out|\.DS_Store|Thumbs\.db|\.coverage|cover(?:age)?\.out|core\.\d+|` +
	`(?:debug|test|pytest|build|lint)[-_](?:out|output|log|results?)\.txt|debug\.(?:txt|out))$|` +
	`(?:^|/)(?:__pycache__|\.pytest_cache|\.mypy_cache|\.ruff_cache|\.nyc_output)/|^\.?(?:tmp|temp|scratch)/|` +
	`^(?:scratch(?:pad)?|tmp|repro|reproduce)(?:\d*|[-_.][\w.-]*)\.\w+$|^(?:temp\d*|temp_(?:test|script|` +
	`debug)\w*)\.\w+$|` +
	`^(?:debug[-_]\w+|quick_?test)\.(?:py|[cm]?js|sh|txt)$|[-_](?:backup|bak|orig)\.(?:py|[jt]s|go|rs)$`)

// scratch finds a new file that looks left over from the work.
func (r Rules) scratch(f File) []Finding {
	if !f.Added || !scratchName().MatchString(f.Path) || fixture().MatchString(f.Path) ||
		strings.HasPrefix(f.Path, ".ralph/") || strings.HasPrefix(path.Base(f.Path), ".git") ||
		asks(r.Task, path.Base(f.Path)) || path.Dir(f.Path) != "." && asks(r.Task, path.Dir(f.Path)+"/") {
		return nil
	}
	if path.Ext(f.Path) == ".log" && testFolder().MatchString(f.Path) && strings.Count(f.Path, "/") > 1 {
		return nil // a test's input, in a folder of them
	}
	return []Finding{{File: f.Path, What: scratchFile}}
}

var fileName = text.Regexp(`(?:\w+://)?[\w./-]*\w\.[A-Za-z]\w*\b`)

// untouched doubts the files that the task asks to change or to make, and that are not among those changed.
func (in surroundings) untouched(changed []string) (found []work.Doubt) {
	names := fileName().FindAllString(in.task, -1)
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		file := strings.TrimPrefix(name, "./")
		touches := func(p string) bool { return p == file || strings.HasSuffix(p, "/"+file) }
		if strings.Contains(file, "//") || path.IsAbs(file) || strings.Contains(file, "..") ||
			slices.ContainsFunc(changed, touches) || !asks(in.task, name) {
			continue
		}
		isSource := lexer.SyntaxOf(file) != nil && (strings.Contains(file, "/") || path.Ext(file) != ".js")
		if isSource || in.read(file) != "" {
			found = append(found, work.Doubt{
				Kind: work.DoubtUntouched, File: file, Line: 1,
				Sentence: "the task names this file, and the work does not touch it",
			})
		}
	}
	return found
}
