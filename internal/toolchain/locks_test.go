package toolchain

import (
	"archive/zip"
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

func TestGoSumHasAllThatGoModRequiresAndNoMore(t *testing.T) {
	const manifest = "module app\n\ngo 1.21\n\n" +
		"require (\n\texample.com/imported v1.0.0\n\texample.com/required v1.0.0\n)\n"
	files := fstest.MapFS{
		"app/go.mod": {Data: []byte(manifest)},
		"app/go.sum": {Data: []byte("example.com/dropped v1.0.0/go.mod h1:x=\n")},
		"app/app.go": {Data: []byte("package app\n\nimport _ \"example.com/imported\"\n")},
	}
	for _, module := range []string{"example.com/imported", "example.com/required"} {
		mod := &fstest.MapFile{Data: []byte("module " + module + "\n")}
		var zipped bytes.Buffer
		w := zip.NewWriter(&zipped)
		file, _ := w.Create(module + "@v1.0.0/x.go") // a buffer cannot fail
		_, _ = file.Write([]byte("package x\n"))
		_ = w.Close()
		at := "proxy/" + module + "/@v/v1.0.0"
		files[at+".mod"], files[at+".zip"] = mod, &fstest.MapFile{Data: zipped.Bytes()}
		files[at+".info"] = &fstest.MapFile{Data: []byte(`{"Version":"v1.0.0"}`)}
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
	tool, _ := LockerOf(files, "app/go.sum")
	cmd := exec.Command("sh", "-c", "{ "+tool.Command+"; } >&2 && cut -d ' ' -f 1,2 go.sum | xargs")
	cmd.Dir = filepath.Join(dir, "app")
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "GOPROXY=file://" + dir + "/proxy",
		"GOSUMDB=off", "GOFLAGS=-modcacherw", "GOTOOLCHAIN=local", "TEST_TELEMETRY_DIR=" + os.DevNull,
	}
	var log strings.Builder
	cmd.Stderr = &log

	sums, err := cmd.Output()

	const want = "example.com/imported v1.0.0 example.com/imported v1.0.0/go.mod " +
		"example.com/required v1.0.0 example.com/required v1.0.0/go.mod\n"
	if err != nil || string(sums) != want {
		t.Errorf("go.sum has %q, want %q: %v\n%s", sums, want, err, &log)
	}
}
