package surplus

import (
	"os"
	"path"
	"strings"
	"testing"
	"time"

	"ralph/internal/workspace/disk"
)

func TestTheOldestSetsAreBeyondTheBounds(t *testing.T) {
	store, dir := In(t.TempDir()), disk.Dir(t.TempDir())
	if err := os.WriteFile(dir.Join("f"), make([]byte, 10), 0o600); err != nil {
		t.Fatal(err)
	}
	for days, task := range []string{"new", "mid", "old", "old"} { // the same files again make no second set
		folder, err := store.Keep("refs/ralph/plan/"+task, dir, []string{"f", "gone"})
		if made := time.Now().AddDate(0, 0, -days); err != nil || os.Chtimes(folder, made, made) != nil {
			t.Fatal(folder, err)
		}
	}
	for _, c := range []struct {
		age  time.Duration
		room int64
		want string
	}{
		{100 * time.Hour, 30, ""},
		{36 * time.Hour, 30, "old"},
		{100 * time.Hour, 29, "old"},
		{100 * time.Hour, 1, "mid old"},
	} {
		var tasks []string
		for _, set := range store.Beyond(c.age, c.room) {
			tasks = append(tasks, path.Base(set.Owner))
		}
		if got := strings.Join(tasks, " "); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
