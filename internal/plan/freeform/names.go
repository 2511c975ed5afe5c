package freeform

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"ralph/internal/plan/words"
	"ralph/internal/text"
)

// A kind says how surely a name is that of one task.
type kind uint8

const (
	plain    kind = iota
	numbered      // "2. Add login", or with an unknown word, "Lot 2: Accounts"
	phase         // "Phase 2: Accounts", which may well hold several
	story         // "Story 2: Log in", as a specification has them too
	step          // "Step 2: Add login"
	task          // "Task 2: Add login", or "US-002: Log in"
)

// A name is a heading or an item, taken apart. It has no sign of progress.
type name struct {
	kind      kind
	word      string // what comes before the number
	id, title string
}

// key is the same wherever a file mentions one phase or step.
func (n name) key() string { return strings.ToLower(n.word + " " + strings.TrimLeft(n.id, "0")) }

func (n name) full() string {
	if n.word == "" || strings.HasPrefix(n.title, n.word) {
		return n.title
	}
	return n.word + " " + n.id + ": " + n.title
}

var kindWords = map[kind][]string{
	task:  strings.Fields("task tasks iteration ticket 任务 任務 タスク tarea tarefa tâche aufgabe задача 작업"),
	step:  strings.Fields("step commit pr wp 步骤 步驟 步 ステップ paso passo étape schritt stap steg krok шаг bước adım"),
	story: strings.Fields("story feature issue fix bug item"),
	phase: strings.Fields("phase stage milestone sprint week day part wave batch chunk slice epic session workstream " +
		"阶段 階段 フェーズ 단계 fase faza faz etapa etap tahap hito semana этап фаза"),
}

func kindOf(word string) kind {
	for k, words := range kindWords {
		if slices.Contains(words, strings.ToLower(word)) {
			return k
		}
	}
	return plain
}

var (
	worded = text.Regexp(`^(?i:user )?(\pL+?)(?:[\s#-]*(\d+(?:[.-]\d+)*[a-zA-Z]?)|` +
		`\s+([A-Z]{1,4}(?:[.-]?\d+)+|[A-Z]|[IVX]+|(?i:one|two|three|four|five|six|seven|eight|nine|ten)))` +
		`(?:$|[\s:：.)\]（–—-]+(.*))`)
	// These languages put the number first, or write it as a word.
	eastern    = text.Regexp(`^(?:第?\s*([\d一二三四五六七八九十]+)\s*(阶段|階段|步|단계)|(阶段|階段|步骤)([一二三四五六七八九十]+))[\s:：、.–—-]*(.*)`)
	milestone  = text.Regexp(`^M(\d+(?:\.\d+)?[a-z]?)\s*[:：.·–—-]\s+(.+)`)
	ticket     = text.Regexp(`^(T-?\d+(?:\.\d+)*|[A-Z]{2,8}-\d+(?:\.\d+)*)[\s:：.)\]–—-]+(.*)`)
	withNumber = text.Regexp(`^(?:(\d{1,3}(?:\.\d+)*[a-z]?)[.):]?|([A-Z])[.)])\s+(.*)`)
	// These number what is asked, decided or compared, and not what is to be done.
	noTicket      = text.Regexp(`^(N?FR|REQ|ADR|AC|SC|TC|UC|DEC|RISK|RFC|UTF|SHA|ISO|CVE|GPT)-`)
	numbersNoWork = text.Regexp(`(?i)^(option|approach|alternative|example|scenario|case|test|table|figure|appendix|` +
		`version|v|question|q|risk|decision|d|adr|n?fr|req|requirement|rule|principle|problem|layer|level|tier|p|` +
		`priority|flow|journey|pattern|section|chapter|checkpoint)$`)
	// "Phase 1 summary" is about a phase, and is none.
	aboutSection = text.Regexp(`(?i)^(summary|(\w+ )?notes|success:?|goals?|overview|目标|results?|status|` +
		`deliverables|checklist|\w* ?criteria|verification|` +
		`success metrics|completion checklist)$`)
	leadingSigns = text.Regexp(`^[^\pL\pN]+`)
	separator    = text.Regexp(`^[\s:：·|–—-]+`)
)

// parseName takes apart a heading or item that has no signs of progress.
func parseName(full string) name {
	full = strings.TrimSpace(strings.ReplaceAll(full, "**", ""))
	s := leadingSigns().ReplaceAllString(full, "")
	word, id, title := "", "", ""
	if m := worded().FindStringSubmatch(s); m != nil &&
		(!aboutSection().MatchString(bare(m[4])) || !strings.HasSuffix(s, m[2]+m[3]+" "+m[4])) {
		word, id, title = m[1], m[2]+m[3], separator().ReplaceAllString(m[4], "")
		if k := kindOf(word); k != plain {
			return name{k, word, id, cmp.Or(title, s)}
		}
	}
	if word, title, _ := strings.Cut(s, ": "); strings.EqualFold(word, "task") && title != "" {
		return name{kind: task, title: title}
	}
	if m := eastern().FindStringSubmatch(s); m != nil {
		return name{kindOf(m[2] + m[3]), m[2] + m[3], easternNumber(m[1] + m[4]), cmp.Or(m[5], s)}
	}
	if m := milestone().FindStringSubmatch(s); m != nil {
		return name{phase, "Milestone", m[1], m[2]}
	}
	if noTicket().MatchString(s) {
		return name{title: full}
	}
	if m := ticket().FindStringSubmatch(s); m != nil {
		return name{task, "", m[1], m[2]}
	}
	if m := withNumber().FindStringSubmatch(s); m != nil {
		return name{numbered, "", m[1] + m[2], separator().ReplaceAllString(m[3], "")}
	}
	if id != "" && len(id) <= len("1.1") && id[0] <= '9' && !numbersNoWork().MatchString(word) && !words.IsOrder(s) {
		return name{numbered, word, id, cmp.Or(title, s)}
	}
	return name{title: full}
}

func easternNumber(s string) string {
	if i := slices.Index(strings.Split("一二三四五六七八九十", ""), s); i >= 0 {
		return strconv.Itoa(i + 1)
	}
	return s
}

var decoration = text.Regexp(`^[^\pL]+|\s*[(（][^)）]*[)）]|[^\pL\pN]+$|\*`)

// bare returns a heading or label without its number, emphasis, signs and asides.
func bare(s string) string { return strings.TrimSpace(decoration().ReplaceAllString(s, "")) }
