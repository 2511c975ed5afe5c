//go:build screenshots

package e2e

import "ralph/e2e/rig"

func init() { pictures = append(pictures, picturesOfServe) }

func picturesOfServe(p *project, browser *rig.Browser) {
	browser.Resize(1280, 718, 1.5)
	browser.Prefer("light")
	browser.Open(p.serve().page)
	browser.WaitFor(".card", "Needs approval")
	browser.Eval("new Promise(requestAnimationFrame)") // the graph is drawn again once it knows its width
	savePicture(p.t, browser, "serve")

	browser.Prefer("dark")
	browser.Type("2")
	browser.WaitFor(".legend", "Failed")
	savePicture(p.t, browser, "serve-timeline")
}
