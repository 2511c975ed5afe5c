package forge

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"ralph/internal/forge/markdown"
	"ralph/internal/mask"
	"ralph/internal/text"
)

const logSize = 16 << 10

var logTime = text.Regexp(`(?m)^\x{feff}?\d{4}-\d\d-\d\dT[\d:.]+Z `)

func (c *client) Log(ctx context.Context, r Result) (string, error) {
	log, err := c.log(ctx, r)
	if err != nil && !errors.Is(err, ErrNotFound) && !errors.Is(err, ErrAccess) && !errors.Is(err, ErrRefused) {
		return "", err
	} else if log == "" {
		log = c.conn.logBeside(ctx, r.URL)
	}
	log = logTime().ReplaceAllString(text.Tail(cmp.Or(log, r.Summary), 8*logSize), "")
	return text.Tail(strings.TrimSpace(mask.Output(markdown.WithoutInvisible(log))), logSize), ctx.Err()
}

// logBeside reads text from a CI server on another port of the forge's host, and sends no token. A link to
// any other host could put in a prompt what only this machine can reach. Any failure just means no log.
func (c *connection) logBeside(ctx context.Context, link string) string {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	web, _ := url.Parse(c.web) // Open has parsed it
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, link, nil)
	if err != nil || req.URL.Hostname() != web.Hostname() || sameOrigin(req.URL, web) {
		return ""
	}
	req.Close = true
	resp, err := (&http.Client{CheckRedirect: stayOnHost}).Do(req)
	if err != nil {
		return ""
	}
	defer resp.Body.Close()
	body, err := readEnd(resp.Body)
	if err != nil || resp.StatusCode != http.StatusOK || strings.Contains(resp.Header.Get("Content-Type"), "html") ||
		!strings.HasPrefix(http.DetectContentType(body), "text/plain") {
		return ""
	}
	return string(body)
}

// absolute completes a link of Gitea's Actions, which has no host.
func (c *connection) absolute(link string) string {
	web, _ := url.Parse(c.web + "/") // Open has parsed it
	if to, err := web.Parse(link); err == nil && link != "" {
		return to.String()
	}
	return ""
}

func (c *connection) plainText(ctx context.Context, address string) (string, error) {
	r, err := c.send(ctx, http.MethodGet, address, nil)
	if !strings.HasPrefix(r.header.Get("Content-Type"), "text/plain") {
		return "", err
	}
	return string(r.body), err
}
