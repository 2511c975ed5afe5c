// Package viz draws a plan's graph: as text for a terminal, or as Mermaid or DOT. It does no I/O,
// and the same status always gives the same picture.
//
// A task needs only tasks of earlier layers. The text means the same without colour, and ends with
// a legend. A line leads into a task at ">", "<", "┼" or "┴", and "─│─" is two lines that cross
// without meeting.
package viz
