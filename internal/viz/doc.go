// Package viz draws a plan's graph: as text for a terminal, or as Mermaid or
// DOT. It does no I/O, and the same status always gives the same picture.
//
// # The graph
//
// `ralph viz [PLAN]` draws a plan's tasks, one row each, layer by layer. A task needs only tasks of
// earlier layers. The picture is at most 80 columns wide and means the same without colour.
//
//	PLAN.md: 1 of 4 done
//
//	1 ●      T1  done                 Add the table
//	  │
//	2 ├>●─╮  T2  ready                Add login
//	  ╰>●─┤  T3  ready                Write the guide
//	  ╭───╯
//	3 ■      T4  BLOCKED(dependency)  Release (needs T2, T3)
//
// The marks are:
//
//   - Mark | Meaning
//   - `●` | A task that others need. Its line leaves downward or to the right.
//   - `■` | A task that nothing needs.
//   - `○` | A task that others need, drawn with no line because the lanes are full. Each of those
//     others names it.
//   - `>`, `<`, or a line from above | Into a task: it needs every task that has fed that line so
//     far.
//   - `┼`, `┴` | This line too leads into the row's task.
//   - `─│─` | Two lines cross without meeting.
//   - `(needs T2)` | The tasks that it still waits for.
//   - `(after T1)` | Its other needs that no line shows, because they are `○` or folded away.
//
// A task that has failed or waits for a person has the reason below it, and `next:` with the
// command that moves it on.
//
// In a plan of more than 30 tasks, done and skipped ones fold into a count.
//
//   - Flag | Effect
//   - `--all` | Folds nothing.
//   - `--format mermaid`, `--format dot` | The whole graph, for Mermaid or Graphviz:
//     `ralph viz --format dot \| dot -Tsvg >plan.svg`
//   - `--json` | The object of `status --json`, plus `layers`: a list of ids for each layer.
//   - `-w`, `--watch` | Draws again when the status changes.
//
// # Watching the graph
//
// On a terminal, `--watch` takes the screen until `q` (exit 0) or Ctrl-C (exit 130). If the picture
// is too tall, finished tasks fold away. If it still is, it shows the part with the first running
// task, or else the first stuck or ready one, and counts the rest by state. An error in the plan
// stands in for the picture until it is fixed.
//
// In a pipe, or with another format, each change prints a whole new picture, and errors go to
// stderr. With `--json` that is one object a line.
//
// A change to the plan or by a build shows within half a second. Others, such as to the config,
// take up to 5 seconds.
package viz
