package toolchain_test

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"ralph/internal/toolchain"
)

func TestSetupIsDetectedFromALockFileThatIsThenItsInput(t *testing.T) {
	for lockFile, want := range map[string]string{
		"package-lock.json": "npm ci --no-audit --no-fund",
		"pnpm-lock.yaml":    "pnpm install --frozen-lockfile",
		"yarn.lock":         "yarn install --frozen-lockfile",
		"poetry.lock":       "poetry install --no-interaction",
		"uv.lock":           "uv sync --frozen",
	} {
		files := fstest.MapFS{lockFile: {}, "code": {}}
		commands, from := toolchain.DetectSetup(files)
		if strings.Join(commands, "; ") != want || !slices.Equal(from, []string{lockFile}) {
			t.Errorf("%s: got %q from %q, want %q", lockFile, commands, from, want)
		}
		if inputs := toolchain.SetupInputs(commands, nil, []string{"code", lockFile}, files); !slices.Equal(inputs, from) {
			t.Errorf("%s: the inputs are %q", lockFile, inputs)
		}
	}
}
