package git

import (
	"bufio"
	"os"
	"testing"
)

func TestAProcessIsReplacedBetweenRequestsButNeverWithinOne(t *testing.T) {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	// The shell answers each line with its own id.
	b := NewBatch(newCmd(t.TempDir()).WithConfig("alias.answer=!while read line; do echo $$; done"), "answer")
	defer b.Close()
	answerer := func(send func(string, func(*bufio.Reader) error) error) (id string) {
		t.Helper()
		err := send("\n", func(out *bufio.Reader) (err error) {
			id, err = out.ReadString('\n')
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
		return id
	}
	first := answerer(b.Ask)
	for range mostRequests - 1 {
		if answerer(b.Ask) != first {
			t.Fatal("the process was replaced early")
		}
	}
	if answerer(b.Tell) != first {
		t.Error("the rest of a request went to a new process")
	}
	if second := answerer(b.Ask); second == first || answerer(b.Ask) != second {
		t.Error("the next requests did not go to one new process")
	}
}
