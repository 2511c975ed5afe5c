package agent

// The agents that are no program: whoever called ralph answers the prompts.
const (
	Operator      = "operator"       // through files
	OperatorStdio = "operator-stdio" // over stdout and stdin
)

// IsOperator reports whether the agent is asked, and not started.
func (a Agent) IsOperator() bool { return a.Format == Operator || a.Format == OperatorStdio }

// Names lists every agent that needs no definition.
func Names() []string { return append(Builtins(), Operator, OperatorStdio) }

// Outer returns the agent that an environment comes from and the variable that
// shows it, or two empty strings.
func Outer(getenv func(string) string) (name, marker string) {
	for _, p := range programs {
		for _, marker := range p.markers {
			if getenv(marker) != "" {
				return p.name, marker
			}
		}
	}
	return "", ""
}

func markers() (all []string) {
	for _, p := range programs {
		all = append(all, p.markers...)
	}
	return all
}
