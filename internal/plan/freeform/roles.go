package freeform

import (
	"strings"

	"ralph/internal/text"
)

// A role is what a heading or label says of the text under it.
type role uint8

const (
	unknown     role = iota
	aside            // never work: notes, criteria, what is ruled out
	descriptive      // no work in a plan, but a topic like any other in a list of things to do
	state            // how things stand, which is work only where it has signs of progress
	topic            // features or bugs, which a plan may list without taking them on
	wish             // for some later time
	schedule         // the order of work, which is often described elsewhere
	steps            // the work of a plan
	pending          // work that is still open
	finished         // work that is done
)

func (r role) isWork() bool { return r >= topic }

// roleNames match a bare name in lower case. The first that does gives its role.
var roleNames = []struct {
	role
	matches text.Pattern
}{
	{aside, text.Regexp(`^(won.?t|not (doing|planned|in )|rejected|dropped|abandoned|deprecated|cancell?ed|deferred|` +
		`on hold|parked|non.?goals|(explicitly )?out.of.scope|fora d|fuera de)|\bnot (to )?(do|doing|change|build)$`)},
	{schedule, text.Regexp(`\b(implementation|execution|build|development|recommended|suggested|priority|work|` +
		`delivery) (order|sequence|path$)\b|\border of (work|implementation|development|operations|execution)$|` +
		`^((estimated|project|development|implementation|summary) )?(timeline|schedule|sequencing|` +
		`implementation priority)$|^(order|sequence|delivery|cronograma)$|` +
		`^ord(en|em|re) d|[实實][施现]顺序`)},
	{steps, text.Regexp(`^((the|key|core|main|code|detailed|proposed|planned|required|concrete|implementation|` +
		`execution|migration|development|action|work|build|project|step.by.step|high.level|phased|fix|delivery) )*` +
		`(plan|steps|tasks|task (list|breakdown)|changes( required| needed)?|fixes|phases|stages|milestones|` +
		`roadmap|procedure|implementation( outline)?|work( items| breakdown)?|workstreams|step.by.step)$|` +
		`^(steps|tasks|changes|what) to (do|take|make|complete|implement|build)$|^(backend|frontend) (tasks|` +
		`changes)$|` +
		`^(fases|etapas|pasos|passos|tareas|tarefas|étapes|tâches|schritte|aufgaben|stappen|этапы|шаги|задачи|план)` +
		`( |$)|^plan[o]? d|(步[骤驟]|任[务務](列表|清单)?|里程碑|[实實开][施现发]计划|手順|タスク)$`)},
	{pending, text.Regexp(`^to[ -]?dos?\b|\bto[ -]?dos?( list| items)?$|\b(remaining|backlog|queue$|upcoming|pending|` +
		`planned|` +
		`outstanding|unfinished|incomplete|unimplemented|in.progress|wip|action items|follow.?ups?|what.?s (left|` +
		`next)|` +
		`not (yet )?(implemented|done|started|built|finished|complete)|to (be )?(implement|fix|add|build|done)(ed)?$|` +
		`open (items|tasks|issues|work|bugs)|(high|medium|low|top)(est|er)?[ -]priority|next (steps?|actions|up))\b|` +
		`^(up next|next|now|soon|immediate|urgent|critical|high|medium|low|doing|active|open|blocked|missing)$|` +
		`^(next |missing (features|func)|p\d\b|priority \d|current (focus|sprint|tasks?|work)|(must|should).have|` +
		`(short|near|medium|mid).term)|pendi?entes?|por hacer|a fazer|[àa] faire|pr[oó]ximos pas|prochaines|offen|` +
		`待[办辦完实]|未完|未[实實実]|下一步|[进進]行中|残り|할 일|в работе|осталось`)},
	{finished, text.Regexp(`^((recently|already|previously|what.?s|what is|what.?s been|what has been) )*` +
		`(done|completed|finished|implemented|fixed$|closed|resolved|shipped|released|archived?$|built$)|` +
		`^\S+( \S+)? (done|completed|finished|implemented)$|^complete$|^what works|` +
		`已完成|已[实實]现|完了|완료|^erledigt|^hecho|^feito|^fait$|^terminé|^conclu[ií]d|^completad|^готово|^сделано`)},
	{wish, text.Regexp(`\b(future|later|someday|maybe|ideas|wish.?list|nice.to.haves?|stretch|long.term|post.mvp|` +
		`futur[oa]s?)\b|未来|后续|将来`)},
	{aside, text.Regexp(`^((project|executive|problem|product|plan) )?(references?|links|resources|see also|about|` +
		`overview|summary|context|background|conventions|rules|vision|mission|purpose|motivation|why|introduction|` +
		`statement|glossary|appendix|examples?|usage|contents|table of contents|contributing|changelog|` +
		`troubleshooting|rollback|alternatives|quick ?start|how (to|it)|related|conclusion)\b|` +
		`\b(notes?|log|history|legend|questions|principles|guidelines|references|assumptions|lessons( learned)?|` +
		`learnings)$|^(contexto?e?|notas|resumen|resumo|visão geral)|概述|背景|概要|参考|备注`)},
	{state, text.Regexp(`^((current|project|implementation|overall|feature|completion) )*(state|status|progress)\b|` +
		`现状|状态`)},
	{topic, text.Regexp(`\b(features?|bugs|issues|improvements|enhancements|debt|gaps|tasks|roadmap|funcionalidades)` +
		`$|功能$`)},
	{descriptive, text.Regexp(`\b(architecture|stack|technolog(y|ies)|goals?|objectives?|scope|requirements|` +
		`constraints|dependencies|risks?|mitigations?|decisions?|considerations|structure|layout|schema|data model|` +
		`flows?|workflow|files?|deliverables?|outputs?|metrics|benefits|pros|cons|trade.?offs|options|limitations|` +
		`problem|solution|approach|strategy|design|analysis|findings|root cause|rationale|description|details|` +
		`environment|variables|commands|endpoints|edge cases|estimates?|effort|cost|testing|tests|use cases?|` +
		`arqu?itec?tura|objetivos?|estru[ct]+ura|ri(sc|esg)os|decis(iones|ões))\b|架构|技术|目标|结构|风险`)},
}

// glossed matches a name in another script with its English after it.
var glossed = text.Regexp(`^[^(]*[^\P{L}\p{Latin}][^(]*\(([A-Z][a-z]+[A-Za-z &]*)\)$`)

// roleOf returns the role of a heading or label that has no signs of progress.
func roleOf(title string) role {
	const longest = 7 // words: more are a sentence, or the name of one task
	if isChecklistName(title) {
		return aside
	}
	if m := glossed().FindStringSubmatch(title); m != nil {
		if r := roleOf(m[1]); r != unknown {
			return r
		}
	}
	s := strings.ToLower(bare(title))
	if head, _, _ := strings.Cut(strings.ReplaceAll(s, " — ", ": "), ": "); head != s {
		if r := roleOf(head); r.isWork() {
			return r
		}
	}
	if len(s) > 20*longest || len(strings.Fields(s)) > longest {
		return unknown
	}
	for _, names := range roleNames {
		if names.matches().MatchString(s) && (names.role == steps || names.role == schedule || !isOrder(s)) {
			return names.role
		}
	}
	return unknown
}

// A scope is what the headings and labels above a line say of it.
type scope struct {
	role
	done bool
}

// enter returns the scope under a heading or label that is in another.
func (f *layout) enter(up scope, own role, signedDone bool) scope {
	switch {
	case up.role == aside && own != pending, own == descriptive && f.purpose == aTodoList,
		own == topic && (up.role == descriptive || up.isWork()):
		own = unknown
	case up.role == finished && own.isWork() && own != pending && own != wish:
		own = finished
	}
	in := scope{own, signedDone || own == finished || up.done && own != pending && own != wish}
	if own == unknown {
		in.role = up.role
	}
	return in
}
