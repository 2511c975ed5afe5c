// Package exit says how a command ends: its code, the errors that carry one, and signals.
package exit
