package markdown

import "testing"

func TestVisible(t *testing.T) {
	for text, want := range map[string]string{
		"a <!-- hidden --> b":                   "a  b",
		"a\r\n\r\n<!--\r\nhidden\r\n-->\r\nb":   "a\n\n\nb",
		"a\n\n<!-- hidden\n\nto the end":        "a",
		"a <!--> b":                             "a  b",
		"a\n\n<?hidden?>\n\n<!HIDDEN too>":      "a",
		"a\n\n[//]: # (hidden)":                 "a",
		"a\n\n[unused]: /x 'hidden'":            "a",
		"a\n\n[hidden words]: hidden\n\nb":      "a\n\n\n\nb",
		"a\u200b\u202e\U000e0068b":              "ab",
		"<div>\n`<!-- hidden -->`\n</div>":      "<div>\n``\n</div>",
		"It said\n[error]: seen":                "It said\n[error]: seen",
		"`<!-- seen -->`":                       "`<!-- seen -->`",
		"```html\n<!-- seen -->\n```":           "```html\n<!-- seen -->\n```",
		"if a <!b, see [x]\n\n[x]: /docs/x.md":  "if a <!b, see [x]\n\n[x]: /docs/x.md",
		"```\n<!--\n```\nseen <!-- hidden -->.": "```\n<!--\n```\nseen .",
	} {
		if got := Visible(text); got != want {
			t.Errorf("Visible(%q) = %q, want %q", text, got, want)
		}
	}
}
