package agent

// The formats that belong to no built-in program.
const (
	formatText = "text"
	formatACP  = "acp"
)

// A program is what ralph knows about a built-in agent.
type program struct {
	name      string
	npm       string // its package
	login     string
	loginExit int      // the exit status that means no login, if there is one
	resumes   bool     // an unattended turn can continue a conversation
	markers   []string // the variables that it sets for the commands that it runs
	noise     []string // parts of the stderr lines that tell a user nothing

	ready       func(permissions string) error        // optional
	env         func(Request) []string                // optional; for unattended turns, a custom command's too
	stderr      func(t *turn, lines []byte)           // optional; reports them, and notes the retries that only they show
	trust       func(l *launch, checkout, dir string) // optional
	unattended  func(Request) launch
	interactive func(c Conversation, scratch scratchDir) (launch, error)
}

// A launch is the part of a command that ralph supplies. The user's own args go
// between the flags and the operands.
type launch struct {
	flags    []string
	operands []string
	env      []string
}

// option adds a flag unless its value is empty. The = form keeps a value that
// starts with a dash from being read as a flag.
func (l *launch) option(name, value string) {
	if value != "" {
		l.flags = append(l.flags, name+"="+value)
	}
}

func (l *launch) add(flags ...string) {
	l.flags = append(l.flags, flags...)
}

// programs are in order of preference.
var programs = []*program{&claude, &cline, &codex, &gemini, &opencode}

// decoders holds, for each format, what reads an agent's stdout into a turn.
var decoders = map[string]func(*turn) *lineWriter{
	formatText: decodeText,
	formatACP:  decodeACP,
	"claude":   decodeClaude,
	"cline":    decodeCline,
	"codex":    decodeCodex,
	"gemini":   decodeGemini,
	"opencode": decodeOpencode,
}

// Builtins names the agents that need no configuration, in order of preference.
func Builtins() []string {
	names := make([]string, len(programs))
	for i, p := range programs {
		names[i] = p.name
	}
	return names
}

func programFor(name string) *program {
	for _, p := range programs {
		if p.name == name {
			return p
		}
	}
	return nil
}
