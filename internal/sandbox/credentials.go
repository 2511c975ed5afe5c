package sandbox

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"ralph/internal/agent"
	"ralph/internal/config"
	"ralph/internal/proc"
	"ralph/internal/text"
)

// credentialFiles are below the home folder.
var credentialFiles = []string{
	".ssh", ".gnupg", ".password-store", ".local/share/keyrings", "Library/Keychains",
	".netrc", ".git-credentials", ".config/git/credentials",
	".config/gh", ".config/hub", ".config/glab-cli", ".config/tea", ".config/github-copilot",
	".pypirc", ".cargo/credentials", ".cargo/credentials.toml", ".gem/credentials", ".local/share/gem/credentials",
	".docker/config.json", ".config/containers/auth.json",
	".aws", ".azure", ".config/gcloud", ".kube", ".oci", ".config/doctl", ".fly", ".vault-token",
	".terraform.d/credentials.tfrc.json",
}

// credentialVariables name such a file or folder in another place.
var credentialVariables = []string{
	"GNUPGHOME", "NETRC", "GH_CONFIG_DIR", "GLAB_CONFIG_DIR", "AWS_SHARED_CREDENTIALS_FILE", "AZURE_CONFIG_DIR",
	"CLOUDSDK_CONFIG", "GOOGLE_APPLICATION_CREDENTIALS", "KUBECONFIG", "PASSWORD_STORE_DIR", "REGISTRY_AUTH_FILE",
}

// movableFolders has, for a folder in home that holds more than credentials, the variable that puts it elsewhere.
var movableFolders = map[string]string{
	".config/": "XDG_CONFIG_HOME", ".local/share/": "XDG_DATA_HOME", ".cargo/": "CARGO_HOME", ".docker/": "DOCKER_CONFIG",
}

// clouds says, for each variable that has an agent get its model from a cloud, which credentials it then needs.
var clouds = map[string][]string{
	"CLAUDE_CODE_USE_BEDROCK": {
		".aws", "AWS_SHARED_CREDENTIALS_FILE", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN",
	},
	"CLAUDE_CODE_USE_FOUNDRY":   {".azure", "AZURE_CONFIG_DIR", "AZURE_CLIENT_SECRET"},
	"CLAUDE_CODE_USE_VERTEX":    {".config/gcloud", "CLOUDSDK_CONFIG", "GOOGLE_APPLICATION_CREDENTIALS"},
	"GOOGLE_GENAI_USE_VERTEXAI": {".config/gcloud", "CLOUDSDK_CONFIG", "GOOGLE_APPLICATION_CREDENTIALS"},
}

// agentsOwn returns the files and variables with which an agent reaches its model.
func agentsOwn() []string {
	own := []string{"Library/Keychains"} // on macOS, agents keep their logins there
	home, _ := os.UserHomeDir()
	folders, _ := agent.Agent{Format: "claude"}.State(home)
	settings, _ := os.ReadFile(filepath.Join(folders[0], "settings.json")) // it can set variables too
	for variable, needs := range clouds {
		if os.Getenv(variable) != "" || gjson.GetBytes(settings, "env."+variable).Exists() {
			own = append(own, needs...)
		}
	}
	return own
}

// credentialPaths returns where there may be some that are not a program's own.
func credentialPaths(home string, program agent.Agent) []string {
	var own []string
	if program.Name != "" {
		own = agentsOwn()
	}
	paths := slices.DeleteFunc(agent.Logins(home), func(path string) bool { return path == program.Config(home) })
	for _, name := range credentialFiles {
		if slices.Contains(own, name) {
			continue
		}
		paths = append(paths, filepath.Join(home, name))
		for folder, variable := range movableFolders {
			if rest, ok := strings.CutPrefix(name, folder); ok && os.Getenv(variable) != "" {
				paths = append(paths, filepath.Join(os.Getenv(variable), rest))
			}
		}
	}
	for _, variable := range credentialVariables {
		if !slices.Contains(own, variable) {
			paths = append(paths, filepath.SplitList(os.Getenv(variable))...)
		}
	}
	return paths
}

// credentials returns those of the paths that exist, with links resolved.
func credentials(home string, program agent.Agent) (found []string) {
	for _, path := range credentialPaths(home, program) {
		entries, err := os.ReadDir(path)
		if errors.Is(err, fs.ErrNotExist) || !filepath.IsAbs(path) {
			continue
		}
		found = append(found, realPath(path))
		for _, entry := range entries { // people link these from a folder of dotfiles
			if entry.Type()&fs.ModeSymlink != 0 {
				found = append(found, realPath(filepath.Join(path, entry.Name())))
			}
		}
	}
	// A variable may name a device, as KUBECONFIG=/dev/null does, or a link all of home.
	tooMuch := func(path string) bool { return proc.IsWithin(path, "/dev") || proc.IsWithin(realPath(home), path) }
	return outermost(slices.DeleteFunc(found, tooMuch))
}

// publishing matches the variables with which a program could push, release a package or deploy.
var publishing = text.Regexp(`(?i)^(` +
	`SSH_(AUTH_SOCK|AGENT_PID|ASKPASS)|GIT_ASKPASS|VSCODE_GIT_\w+|` +
	`(GH|GITHUB|GITLAB|GL|GLAB|GITEA|FORGEJO|CODEBERG|BITBUCKET|AZURE_DEVOPS|HOMEBREW)_(\w+_)?(TOKEN|PAT|PASSWORD)|` +
	`CI_(JOB_TOKEN|REGISTRY_PASSWORD|DEPLOY_PASSWORD|REPOSITORY_URL)|SYSTEM_ACCESSTOKEN|` +
	`ACTIONS_(RUNTIME|ID_TOKEN_REQUEST)_TOKEN|` +
	`(NPM|NODE_AUTH|YARN|BUN|JSR|CARGO|PYPI|TWINE|FLIT|HATCH|POETRY|UV_PUBLISH|GEM_HOST|RUBYGEMS|NUGET|HEX|MAVEN|` +
	`OSSRH|SONATYPE|DOCKER|DOCKERHUB|GHCR|QUAY|REGISTRY|VSCE|OVSX)_` +
	`(.*[_:])?(TOKEN(_\w+)?|PAT|PASSWORD|API_KEY|_?AUTH(TOKEN)?)|` +
	`AWS_(ACCESS_KEY_ID|SECRET_ACCESS_KEY|SESSION_TOKEN)|AZURE_CLIENT_SECRET|DOCKER_AUTH_CONFIG)$`)

// forgeToken matches those of them with which ralph itself reaches a forge.
var forgeToken = text.Regexp(`^(GITEA|(GH|GITHUB)(_ENTERPRISE)?)_TOKEN$`)

// Removed returns the variables that a program does not inherit. They go even where nothing else can be confined.
func (r Rules) Removed(forAgent bool) (names []string) {
	kept := r.Config.PassEnv
	if forAgent {
		kept = slices.Concat(kept, agentsOwn())
	}
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		if r.neverPasses(name) ||
			r.Config.Sandbox != config.Off && publishing().MatchString(name) && !slices.Contains(kept, name) {
			names = append(names, name)
		}
	}
	return names
}

// neverPasses reports whether a variable is removed whatever the settings say.
func (r Rules) neverPasses(name string) bool { return r.Forge && forgeToken().MatchString(name) }

// Attended returns the rules for what a person runs in a task's workspace, which is as with no sandbox.
func Attended(forge bool) Rules {
	return Rules{Config: config.Config{Sandbox: config.Off}, Forge: forge}
}
