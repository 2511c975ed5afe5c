// Package tui is the dashboard in a terminal. It draws what a view's Overview
// says, and turns keys into its Actions.
//
// # The terminal view
//
// `ralph watch [PLAN]` shows the current or last build, from any shell. `ralph build` and
// `ralph demo` show the same view on a terminal, and leave their notices and summary in the
// scrollback. With `--plain`, in a pipe, in the background or with `TERM=dumb`, they print lines
// instead.
//
//   - Part | Shows
//   - Top | The plan, branch and [mode](steering.md#the-switch); the run's time, the time left, and
//     the plan's cost; progress. Below those: a stop, a [pause](scheduling.md#usage-limits), an
//     error in the plan, the latest notice.
//   - Tasks | [The graph](#the-graph), with each task's state, and its cost or the tasks that it
//     waits for.
//   - Now | Why each task waits for you, and the last thing that each agent did. It needs 140
//     columns or 31 rows; `f` shows the same at any size.
//   - The chosen task | How it stands and why, over five tabs: its live log, its diff, its latest
//     checks, its story, and the run's notices. It is beside the graph from 140 columns, and
//     otherwise below.
//   - Bottom | The keys that would do something now.
//
// The choice follows the work until you move it or act on a task. `Esc` lets it follow again.
//
// The time left comes from the mean turn and check of the tasks so far, spread over the graph and
// the slots. It appears after the first turn, and assumes that you answer at once. A turn's cost
// counts when the turn ends. `~` marks a cost that is an estimate, and an agent that reports none
// shows its tokens.
//
// # Keys of the terminal view
//
// `?` lists them.
//
//   - Key | Looks
//   - `↑` `↓`, `j` `k`, `PgUp` `PgDn`, `g` `G` | Choose a task.
//   - `n` | Go to the next task that waits for you or, with no other, that runs.
//   - `/` | Find a task by its id or title.
//   - `f` | Fold the graph to the tasks that run or wait, or unfold it.
//   - `l` `d` `c` `s` `!`, `Tab`, `←` `→` | Open the log, diff, checks, story or notices. The story
//     is the ask, each turn, every verdict and finding, and what people said, in order.
//   - `J` `K`, `Space` `b` | Scroll the tab by a line or a page. At its end, a log follows new
//     lines.
//   - `Enter` | Give the tab the whole screen, and the first row's keys. `Esc` goes back.
//   - `Ctrl-L` | Draw the screen again.
//
// These keys act on the chosen task, or on the build:
//
//   - Key | Acts | As does
//   - `a` | Approve the work that you were [shown](steering.md#what-an-approval-covers). |
//     `ralph approve --work`
//   - `r` | Reject it, with feedback. | `ralph reject`
//   - `t` | Send its agent a turn. | `ralph turn send`
//   - `R` | Retry it, or answer its agent's question. | `ralph task retry`
//   - `o` | Enter its [pane](steering.md#tmux) or, with no panes, its agent's own screen. The view
//     returns when you leave. | `ralph attach`, `--chat`
//   - `m` | Switch between auto and interactive. If that would land work, it says whose, and
//     asks. | [the switch](steering.md#the-switch)
//   - `B` | Start a build as the last one ran, in the background. | `ralph build`
//   - `S` | Finish the running turns and exit. | `ralph run stop`
//
// `r`, `t` and `R` ask for text. `Enter` sends it, `Ctrl-J` or `Alt-Enter` starts a line, and a
// paste stays whole. Text that was not sent, or was refused, is there the next time for that task,
// even after you have left the view.
//
// With no build running, `a` and `t` work in the background and outlive the view. After `r` or `R`,
// or an approval whose checks fail, the task stays among those that wait until `B` starts a build.
//
// # Leaving the terminal view
//
//   - Key or signal | `ralph watch` | `ralph build`
//   - `q` | Exits 0. The build goes on. | Goes on, in lines.
//   - Ctrl-C | Exits 130. The build goes on. | [Stops](building.md#stopping-and-carrying-on):
//     running turns finish. A second ends them.
//   - SIGTERM, SIGHUP | Exits 143. The build goes on. | Ends all turns, saves their work and exits
//     143.
//   - Ctrl-Z | Suspends. | Suspends. After `bg` it goes on, in lines.
//
// Each puts the terminal back as it was, and a signal also ends an attach. After `kill -9`, type
// `reset`.
//
// # Terminals
//
// The view is made for 80×24 and up. It uses the terminal's own palette and background, so it suits
// light and dark themes, and means the same with `NO_COLOR`. Escape sequences and control
// characters in an agent's output are dropped. In a diff they are spelt out, as `^[` or `<U+202E>`.
//
// ![80×24 on a light terminal, with the graph folded](../images/watch-small.png)
//
// A tab holds at most 512 KB: the end of a log, or the start of a diff. `ralph logs` and
// `ralph diff` have the rest.
package tui
