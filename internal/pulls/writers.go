package pulls

import (
	"context"

	"ralph/internal/forge"
)

// writers tells who may give orders. It serves one look at the forge, as access can be taken away.
type writers struct {
	forge forge.Forge
	known map[string]bool
}

func (s *Site) writers() writers { return writers{s.forge, map[string]bool{}} }

func (w writers) has(ctx context.Context, user string) (bool, error) {
	if can, known := w.known[user]; known {
		return can, nil
	}
	can, err := w.forge.CanWrite(ctx, user)
	if err != nil {
		return false, err
	}
	w.known[user] = can
	return can, nil
}

// wrote reports whether all of a comment's text is a writer's, and not ralph's own.
func (w writers) wrote(ctx context.Context, c forge.Comment) (bool, error) {
	if c.Key != "" || c.Body == "" {
		return false, nil
	}
	can, err := w.has(ctx, c.Author)
	if can && c.Editor != "" {
		return w.has(ctx, c.Editor)
	}
	return can, err
}

const notAWriter = "it was labelled by someone with no write access"

// refusal says why a label gives no order, or returns "". The reason counts only if there is no error.
func (w writers) refusal(ctx context.Context, l forge.Labelling, labelChecked bool) (string, error) {
	if !labelChecked {
		if can, err := w.has(ctx, l.By); !can {
			return notAWriter, err
		}
	}
	if l.Reopened != nil { // Gitea lets an author undo a writer's closing
		if can, err := w.has(ctx, l.Reopened.By); !can {
			return "someone with no write access has reopened it since it was labelled", err
		}
	}
	for _, edit := range l.Edits {
		switch can, err := w.has(ctx, edit.By); {
		case !can && edit.Assumed:
			return "it has changed since it was labelled, and the forge does not say whether its text has", err
		case !can:
			return "someone with no write access has edited it since it was labelled", err
		}
	}
	return "", nil
}
