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
	const columns, rows = 152, 27
	term := rig.StartTerminal(p.t, p.command("watch"), columns, rows)
	term.WaitFor("waiting for you")
	term.Type("/T8\r")
	term.Press("d")
	term.WaitFor(`T8: (?s:.*)package limit`)

	page := p.side + "/watch.html"
	p.write(files{page: terminalPage + screenAsHTML(term.StyledScreen())})
	browser.Resize(columns*9+48, rows*19+40, 1.5)
	browser.Open("file://" + page)
	savePicture(p.t, browser, "watch")
	term.Press("q")
}

const terminalPage = `<!doctype html><meta charset="utf-8"><style>
body { margin: 20px 24px; background: #14171d; font: 15px/19px "JetBrains Mono"; overflow: hidden; white-space: pre }
span { --ink: #d9dee7; color: var(--ink); display: inline-block; width: 9px; height: 19px; vertical-align: top }
.s1 { font-weight: 700 } .s2 { color: color-mix(in srgb, var(--ink) 58%, #14171d) } .s3 { font-style: italic } .s7 { background: #d9dee7; box-shadow: 1px 0 #d9dee7; color: #14171d }
.s31 { --ink: #f47f7f } .s32 { --ink: #7fd18f } .s33 { --ink: #ecc66b } .s34 { --ink: #74adf7 } .s36 { --ink: #62cfdc }
</style><body>`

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
