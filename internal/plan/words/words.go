// Package words has the words by which a plan says what its parts are, in each language that ralph knows.
package words

import (
	"slices"
	"strings"

	"ralph/internal/text"
)

const howItWorks = `^(how it works|c[oó]mo funciona|come funziona|comment ça (marche|fonctionne)|как это работает|` +
	`工作原理)`

// These match a heading or label in lower case, without its number, signs and asides.
var (
	// RuledOut names what is not to be done.
	RuledOut = text.Regexp(`^(won.?t|not (doing|planned|in )|rejected|dropped|abandoned|` +
		`deprecated|cancell?ed|deferred|` +
		`on hold|parked|non.?goals|(explicitly )?out.of.scope|fora d|fuera de)|\bnot (to )?(do|doing|change|build)$`)
	// Schedule names the order of work.
	Schedule = text.Regexp(`\b(implementation|execution|build|development|recommended|suggested|priority|work|` +
		`delivery) (order|sequence|path$)\b|\border of (work|implementation|development|operations|execution)$|` +
		`^((estimated|project|development|implementation|summary) )?(timeline|schedule|sequencing|` +
		`implementation priority)$|^(order|sequence|delivery|cronograma)$|^ord(en|em|re) d|[实實][施现]顺序`)
	// Steps names the work of a plan.
	Steps = text.Regexp(`^((the|key|core|main|code|detailed|proposed|planned|required|concrete|implementation|staged|` +
		`incremental|ordered|sequenced|gated|execution|migration|development|action|work|build|project|step.by.step|` +
		`high.level|phased|fix|delivery) )*(plan|steps|tasks|task (list|breakdown)|changes( required| needed)?|` +
		`fixes|phases|stages|milestones|roadmap|procedure|implementation( outline)?|work( items| breakdown)?|` +
		`workstreams|step.by.step)$|^(steps|tasks|changes|what) to (do|take|make|complete|implement|build)$|` +
		`^(backend|frontend) (tasks|changes)$|^(fases|etapas|pasos|passos|tareas|tarefas|étapes|tâches|schritte|` +
		`aufgaben|stappen|этапы|шаги|задачи|план)( |$)|^plan[o]? d|(步[骤驟]|任[务務](列表|清单)?|里程碑|[实實开][施现发]计划|手順|タスク)$`)
	// Pending names work that is still open.
	Pending = text.Regexp(`^to[ -]?dos?\b|\bto[ -]?dos?( list| items)?$|\b(remaining|backlog|queue$|upcoming|pending|` +
		`planned|outstanding|unfinished|incomplete|unimplemented|in.progress|wip|action items|follow.?ups?|` +
		`what.?s (left|next)|not (yet )?(implemented|done|started|built|finished|complete)|to (be )?(implement|fix|` +
		`add|build|done)(ed)?$|open (items|tasks|issues|work|bugs)|(high|medium|low|top)(est|er)?[ -]priority|` +
		`next (steps?|actions|up))\b|^(up next|next|now|soon|immediate|urgent|critical|high|medium|low|doing|active|` +
		`open|blocked|missing)$|^(next |missing (features|func)|p\d\b|priority \d|current (focus|sprint|tasks?|` +
		`work)|(must|should).have|(short|near|medium|mid).term)|pendi?entes?|por hacer|a fazer|[àa] faire|` +
		`pr[oó]xim[oa]s (pas|etapa)|prochaines|offen|待[办辦完实]|未完|未[实實実]|下一步|[进進]行中|残り|할 일|в работе|осталось`)
	// Finished names work that is done.
	Finished = text.Regexp(`^((recently|already|previously|what.?s|what is|what.?s been|what has been) )*(done|` +
		`completed|finished|implemented|fixed$|closed|resolved|shipped|released|archived?$|built$)|` +
		`^\S+( \S+)? (done|completed|finished|implemented)$|^complete$|^what works|已完成|已[实實]现|完了|완료|^erledigt|` +
		`^hecho|^feito|^fait$|^terminé|^conclu[ií]d|^completad|^готово|^сделано`)
	// Wish names work for some later time.
	Wish = text.Regexp(`\b(future|later|someday|maybe|ideas|wish.?list|nice.to.haves?|stretch|long.term|post.mvp|` +
		`futur[oa]s?)\b|未来|后续|将来`)
	// Background names notes and the like.
	Background = text.Regexp(`^((project|executive|problem|product|plan) )?(references?|links|` +
		`resources|see also|about|` +
		`overview|summary|context|background|conventions|rules|vision|mission|purpose|motivation|why|introduction|` +
		`statement|glossary|appendix|examples?|usage|contents|table of contents|contributing|changelog|` +
		`troubleshooting|rollback|alternatives|quick ?start|how (to|it)|related|conclusion)\b|\b(notes?|log|history|` +
		`legend|questions|principles|guidelines|references|assumptions|lessons( learned)?|learnings)$|^(contexto?e?|` +
		`notas|resumen|resumo|visão geral)|概述|背景|概要|参考|备注|` + howItWorks)
	// State names how things stand.
	State = text.Regexp(`^((current|project|implementation|overall|feature|completion) )*(state|` +
		`status|progress)\b|^(estado|situação|situación|état) ac?tu[ae]l$|^текущее состояние|现状|状态`)
	// Topic names features or bugs.
	Topic = text.Regexp(`\b(features?|bugs|issues|improvements|enhancements|debt|gaps|tasks|` +
		`roadmap|funcionalidades)$|` +
		`功能$`)
	// Descriptive names a description of the project.
	Descriptive = text.Regexp(`\b(architecture|stack|technolog(y|ies)|goals?|objectives?|scope|` +
		`requirements|constraints|` +
		`dependencies|risks?|mitigations?|decisions?|considerations|structure|layout|schema|data model|flows?|` +
		`workflow|files?|deliverables?|outputs?|metrics|benefits|pros|cons|trade.?offs|options|limitations|problem|` +
		`solution|approach|strategy|design|analysis|findings|root cause|rationale|description|details|environment|` +
		`variables|commands|endpoints|edge cases|estimates?|effort|cost|testing|tests|use cases?|arqu?itec?tura|` +
		`objetivos?|estru[ct]+ura|ri(sc|esg)os|decis(iones|ões))\b|^(fallbacks?|цел[иь])$|架构|技术|目标|结构|风险`)
	// Milestones names those of any sort that is not finished, pending or wished for.
	Milestones = text.Regexp(`^(\S+ ){1,2}milestones$`)
)

// These match in any letter case.
var (
	// Undecided names what a person has yet to decide or answer.
	Undecided = text.Regexp(`(?i)^(\S+ ){0,2}(open|pending|outstanding|unresolved|unanswered|offene) ` +
		`(\S+ )?(questions|decisions|fragen|entscheidungen)( (to|for|before) .*)?$|` +
		`^(questions|decisions) (pending|needed|required|to (make|be made|resolve|answer|ask))\b|` +
		`^(decisiones|preguntas|dudas|decisões|perguntas|questões|décisions|questions) ` +
		`(pendi?entes|abiertas|(em )?abert[oa]s?|ouvertes|en (attente|suspens)|à prendre|por tomar)$|` +
		`^(待[决決定]|待确认|未[决決])(策|定)?的?(问题|問題|事[项項])?$|^открытые вопросы$|^미결 사항$`)
	// OtherSteps names a section that speaks of phases and steps which are not the plan's.
	OtherSteps = text.Regexp(`(?i)^(risks?|troubleshooting|known issues|rollback|rollout|appendix|examples?|usage|` +
		`quick ?start|(estimated )?timeline|changelog|alternatives)\b|\b(notes|log|history)$|` + howItWorks)
	// EndsPending matches an item that ends by saying that it is open.
	EndsPending = text.Regexp(`(?i)(:|\s[-–—]) (pending|to.?do|not started|in progress|pendi?ente|à faire|offen)[.;]?$`)
	// Absent names what a project lacks, without saying that it is wanted.
	Absent = text.Regexp(`(?i)\b(not (implemented|done|built)|unimplemented|missing)\b|未[实實実]`)
	// Deliberate says that something is left out on purpose.
	Deliberate = text.Regexp(`(?i)\b(out.of.scope|(not in|outside|beyond)( \S+)? scope|by design|on purpose|` +
		`(deliberately|intentionally) (not|left|omitted|excluded|out|skipped|deferred|unimplemented)|` +
		`non.goals?|not planned|no plans? to|won.?t (do|fix|be))\b|fuera del? alcance|fora d[eo] escopo|` +
		`hors (du )?périmètre|bewusst nicht|nicht geplant|не планируется|вне рамок|` +
		`不做|不在.{0,20}范围|范围之?外|属于.{0,20}边界|有意不|[对対]象外|スコープ外|범위 밖`)
)

var (
	verbs = strings.Fields("add allow apply bump change clean configure convert create define delete deploy disable " +
		"drop enable enhance expose extend extract finish fix generate handle harden implement improve initialize " +
		"install " +
		"integrate introduce investigate make migrate move optimize port publish refactor remove rename replace " +
		"rewrite scaffold set show simplify split switch update upgrade wire write " +
		"agregar añadir crear implementar adicionar criar corrigir ajouter créer corriger добавить создать исправить")
	// These start the names of things as often.
	nounsToo = strings.Fields("build design document setup support use")
)

func firstWord(s string) string {
	word, _, _ := strings.Cut(strings.TrimLeft(s, "*_"), " ")
	return strings.ToLower(strings.TrimRight(word, "*_"))
}

// StartsWithVerb reports whether the first word of a name can be a verb.
func StartsWithVerb(s string) bool {
	return slices.Contains(verbs, firstWord(s)) || slices.Contains(nounsToo, firstWord(s))
}

// IsOrder reports whether a name says to do something.
func IsOrder(s string) bool { return strings.Contains(s, " ") && slices.Contains(verbs, firstWord(s)) }
