//go:build screenshots

package e2e

import "ralph/e2e/rig"

func init() { pictures = append(pictures, picturesOfServe) }

func picturesOfServe(p *project, browser *rig.Browser) {
	browser.Resize(1200, 900, 1.5)
	browser.Prefer("light")
	browser.Open(p.serve().page)
	browser.WaitFor(".item", "Needs approval")
	savePicture(p.t, browser, "serve")

	browser.Resize(1200, 700, 1.5)
	browser.Prefer("dark")
	browser.Type("n")
	browser.Click(`.file:last-child .gutter[data-new="3"]`, "")
	browser.Type("Add a test that spends a burst, and one that waits for the refill.")
	browser.WaitFor(".unsent", "1 comment")
	savePicture(p.t, browser, "serve-diff")
}
