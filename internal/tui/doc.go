// Package tui is the dashboard in a terminal. It draws what a view's Overview says, and turns keys
// into its Actions.
//
// It is made for 80×24 and up. It uses the terminal's own palette and background, so that it suits
// light and dark themes, and means the same without colour. Escape sequences in an agent's output
// are dropped, and in a diff they are spelt out.
//
// An action is for the version whose diff was last opened. Every way out but kill -9 puts the
// terminal back as it was.
package tui
