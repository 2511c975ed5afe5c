//go:build screenshots

package e2e

import (
	"fmt"
	"html"
	"regexp"
	"strings"

	"ralph/e2e/rig"
)

func init() { pictures = append(pictures, pictureOfWatch) }

func pictureOfWatch(p *project, browser *rig.Browser) {
	term := rig.StartTerminal(p.t, p.command("watch"), 80, 24)
	take := func(name, theme string, columns, rows int64) {
		pictureOfScreen(p, browser, term.StyledScreen(), name, theme, columns, rows)
	}
	term.WaitFor("waiting for you")
	term.Type("/T6\rf")
	term.WaitFor(`Tasks that run or wait(?s:.*)T6: (?s:.*)go test ./create`)
	take("watch-small", lightTheme, 80, 24)

	term.Resize(160, 27)
	term.Type("f/T8\rd")
	term.WaitFor(`┬─ T8: (?s:.*)package limit`)
	take("watch", darkTheme, 160, 27)
	term.Press("q")
}

func pictureOfScreen(p *project, browser *rig.Browser, screen, name, theme string, columns, rows int64) {
	page := p.side + "/" + name + ".html"
	p.write(files{page: terminalPage + `<body style="` + theme + `">` + screenAsHTML(screen)})
	browser.Resize(columns*9+48, rows*20+40, 2)
	browser.Open("file://" + page)
	savePicture(p.t, browser, name)
}

const (
	darkTheme = "--paper: #14171d; --text: #d9dee7; " +
		"--red: #f47f7f; --green: #7fd18f; --yellow: #ecc66b; --blue: #74adf7; --cyan: #62cfdc"
	lightTheme = "--paper: #fbfaf7; --text: #23272e; " +
		"--red: #c4302b; --green: #1f7a36; --yellow: #9a6700; --blue: #1d5fd0; --cyan: #0e7a8a"
)

const terminalPage = `<!doctype html><meta charset="utf-8"><style>
body { margin: 20px 24px; background: var(--paper);
  font: 15px/20px "JetBrains Mono", monospace; overflow: hidden; white-space: pre }
span { --ink: var(--text); color: var(--ink);
  display: inline-block; width: 9px; height: 20px; vertical-align: top; overflow-y: clip }
.s1 { font-weight: 700 } .s2 { color: color-mix(in srgb, var(--ink) 62%, var(--paper)) }
.s3 { font-style: italic } .s7 { background: var(--text); color: var(--paper) }
.s31 { --ink: var(--red) } .s32 { --ink: var(--green) } .s33 { --ink: var(--yellow) }
.s34 { --ink: var(--blue) } .s36 { --ink: var(--cyan) }
</style>`

// screenAsHTML sets each character of a captured screen in a cell of its own.
func screenAsHTML(screen string) string {
	var page strings.Builder
	weights, colour := "", ""
	for _, token := range regexp.MustCompile(`(?s)\x1b\[([\d;]*)m|.`).FindAllStringSubmatch(screen, -1) {
		switch token[0][0] {
		case '\n':
			page.WriteString("\n")
		case '\x1b':
			for code := range strings.SplitSeq(token[1], ";") {
				switch {
				case code == "0":
					weights, colour = "", ""
				case len(code) == 1:
					weights += " s" + code
				case code[0] == '3':
					colour = "s" + code
				}
			}
		default:
			fmt.Fprintf(&page, `<span class="%s%s">%s</span>`, colour, weights, html.EscapeString(token[0]))
		}
	}
	return page.String()
}
