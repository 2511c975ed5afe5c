package forge

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"sync/atomic"

	"github.com/tidwall/gjson"

	"ralph/internal/text"
)

// A connection is what the repositories of one forge share.
type connection struct {
	*transport
	web, api string // addresses, with no slash at the end
	client   *http.Client

	login        atomic.Pointer[string]
	editors      cache[Edit]      // by comment and content
	dependencies cache[[]Blocker] // by issue and time of change
	threads      cache[threads]   // by pull request
}

// stayOnHost refuses a redirect that leaves the forge, or that would turn a write into a read.
func stayOnHost(req *http.Request, via []*http.Request) error {
	if first := via[0]; !sameOrigin(req.URL, first.URL) || req.Method != first.Method || len(via) > 5 {
		return failure(ErrRefused, "%s has moved to %s. Update the remote, or forge.url and forge.repo",
			first.URL.Redacted(), text.Line(req.URL.Redacted(), 200))
	}
	return nil
}

func sameOrigin(a, b *url.URL) bool { return a.Scheme == b.Scheme && a.Host == b.Host }

// send makes one request, with a body in JSON unless that is nil.
func (c *connection) send(ctx context.Context, method, address string, body any) (reply, error) {
	var content io.Reader
	if body != nil {
		data, err := json.Marshal(body)
		if err != nil {
			return reply{}, err
		}
		content = bytes.NewReader(data)
	}
	req, err := http.NewRequestWithContext(ctx, method, address, content)
	if err != nil {
		return reply{}, err
	}
	if body != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	resp, err := c.client.Do(req)
	if err != nil {
		return reply{}, plain(err)
	}
	defer resp.Body.Close()
	data, err := io.ReadAll(resp.Body)
	return reply{resp.StatusCode, resp.Header, data}, err
}

// plain drops what net/http wraps around an Error. What is not JSON comes from something in the forge's place.
func plain(err error) error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	} else if _, ok := errors.AsType[*json.SyntaxError](err); ok {
		return failure(ErrOutage, "the forge's reply is not JSON (%v). If this lasts, check forge.url", err)
	}
	return err
}

// call makes one request, and decodes its reply.
func call[T any](ctx context.Context, c *connection, method, address string, body any) (v T, err error) {
	r, err := c.send(ctx, method, address, body)
	if err == nil {
		err = plain(json.Unmarshal(r.body, &v))
	}
	return v, err
}

func get[T any](ctx context.Context, c *connection, address string) (T, error) {
	return call[T](ctx, c, http.MethodGet, address, nil)
}

var nextLink = text.Regexp(`<([^>]*)>\s*;\s*rel="next"`)

// list reads all the pages of one of GitHub's lists, which is the reply or else a field of it.
func list[T any](ctx context.Context, c *connection, address, query, field string) (all []T, err error) {
	const pageSize = 100
	if query != "" {
		query += "&"
	}
	query += fmt.Sprint("per_page=", pageSize)
	for page, next := 1, query; ; page++ {
		r, err := c.send(ctx, http.MethodGet, address+"?"+next, nil)
		if err != nil {
			return nil, err
		}
		if field != "" {
			r.body = []byte(gjson.GetBytes(r.body, field).Raw)
		}
		var items []T
		if err := json.Unmarshal(r.body, &items); err != nil {
			return nil, plain(err)
		}
		all = append(all, items...)
		link := nextLink().FindStringSubmatch(r.header.Get("Link"))
		switch {
		case link != nil:
			// Only its query is taken, so that no link leads to another host.
			to, err := url.Parse(link[1])
			if err != nil {
				return nil, err
			}
			next = to.RawQuery
		case len(items) == pageSize: // a full page is "not modified" when a page appears after it
			next = fmt.Sprint(query, "&page=", page+1)
		default:
			return all, nil
		}
	}
}

// mayPost finds a missing scope by a request that lacks every field, and so creates nothing.
func (c *connection) mayPost(ctx context.Context, address string) error {
	_, err := c.send(ctx, http.MethodPost, address, struct{}{})
	switch {
	case hasStatus(err, http.StatusUnprocessableEntity):
		return nil
	case errors.Is(err, ErrNotFound):
		return fmt.Errorf("%w. The repository is empty, or has this turned off in its settings", err)
	}
	return err
}

func convert[From, To any](items []From, one func(From) To) []To {
	all := make([]To, len(items))
	for i, item := range items {
		all[i] = one(item)
	}
	return all
}
