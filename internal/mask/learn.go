package mask

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"ralph/internal/text"
)

// Learn adds the secrets among variables in the form of os.Environ.
func Learn(environ []string) { Add(inEnviron(environ)) }

func inEnviron(environ []string) (secrets []Secret) {
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		secrets = append(secrets, secretsOf(name, value, false)...)
	}
	return secrets
}

const largestEnvFile = 1 << 20

var (
	envName    = text.Regexp(`^\.env(rc|[.-].+)?$|\.env$|^\.dev\.vars$`)
	sampleName = text.Regexp(`\.(example|sample|template|dist|defaults)$`)
	assignment = text.Regexp(`(?m)^[ \t]*(?:export[ \t]+)?([\w.-]+)[ \t]*=[ \t]*("(?s:[^"\\]|\\.)*"|'[^']*'|.*)`)
)

// IsSample reports whether a file's name says that its values are made up.
func IsSample(path string) bool { return sampleName().MatchString(path) }

// LearnFile adds the values of a .env file. It passes over a file of any other name.
func LearnFile(path string) {
	name := filepath.Base(path)
	mayMatch := strings.Contains(name, ".env") || name == ".dev.vars" // this spares most starts a regexp
	if !mayMatch || !envName().MatchString(name) || IsSample(name) {
		return
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > largestEnvFile {
		return
	}
	data, _ := os.ReadFile(path) // what ralph cannot read, nothing that it starts can
	contents, _ := text.Decode(data)
	var secrets []Secret
	for _, m := range assignment().FindAllStringSubmatch(contents, -1) {
		for _, value := range readings(strings.TrimSpace(m[2])) {
			secrets = append(secrets, secretsOf(m[1], value, true)...)
		}
	}
	Add(secrets)
}

// readings returns what a value may be taken for, since loaders differ over escapes and comments.
func readings(written string) []string {
	if n := len(written); n >= 2 && written[0] == written[n-1] && strings.ContainsAny(written[:1], `"'`) {
		inside := written[1 : n-1]
		return []string{inside, strings.NewReplacer(`\n`, "\n", `\"`, `"`, `\\`, `\`, `\$`, "$").Replace(inside)}
	}
	value, _, _ := strings.Cut(written, " #")
	return []string{strings.TrimSpace(value)}
}

// shortest is the length from which a value is masked wherever it occurs.
const shortest = 8

var (
	commonWords = strings.Fields("changeme development disabled localhost password postgres production")
	localURL    = text.Regexp(`^(\w+://)?(localhost|127\.0\.0\.1|0\.0\.0\.0)(:\d+)?[\w/.-]*$`)
	userinfo    = text.Regexp(`://[^/\s:@]*:([^/\s]+)@`)
	longRun     = text.Regexp(`[A-Za-z0-9]{16,}`)
)

// secretsOf returns those in one variable. In a .env file, its name need not say that it is one.
func secretsOf(name, value string, inFile bool) (secrets []Secret) {
	add := func(value string, sure bool) {
		value = strings.TrimSpace(value)
		switch {
		case len(value) < shortest && sure && isShortSecret(value):
			secrets = append(secrets, Secret{name, value, !isLetters(value)})
		case len(value) >= shortest && !slices.Contains(commonWords, value):
			secrets = append(secrets, Secret{name, value, sure && !isWord(value)})
		}
	}
	if strings.Contains(value, "://") && strings.Contains(value, "@") {
		for _, m := range userinfo().FindAllStringSubmatch(value, -1) {
			decoded, _ := url.PathUnescape(m[1])
			add(m[1], true)
			add(decoded, true)
		}
	}
	named := len(value) >= shortestWord && namesASecret(name) && (len(value) >= shortest || plainName().MatchString(name))
	mayBeSecret := named || inFile && !localURL().MatchString(value)
	if !mayBeSecret || isPath(value) {
		return secrets
	}
	add(value, named || looksRandom(value))
	if strings.Contains(value, "\n") { // output is shown line by line
		for line := range strings.Lines(value) {
			if !strings.HasPrefix(line, "-----") {
				add(line, looksRandom(line))
			}
		}
	}
	return secrets
}

var (
	secretEndings = strings.Fields("KEY KEYS TOKEN SECRET SECRETS PASSWORD PASSWD PASSPHRASE CREDENTIAL CREDENTIALS")
	secretWords   = strings.Fields("AUTH AUTHORIZATION COOKIE CREDS DSN JWT PASS PAT PWD SALT WEBHOOK")
	// A name with one of these, or that ends in one of the next, is only about a secret.
	openWords   = strings.Fields("PUBLIC PUBLISHABLE")
	openEndings = strings.Fields("BACKEND COMMAND DIR DOMAIN ENDPOINT FILE HEADER HELPER HOST METHOD MODE NAME PATH " +
		"PREFIX PROVIDER SOCK STORE TYPE URI URL USER USERNAME")
)

func namesASecret(name string) bool {
	words := strings.FieldsFunc(strings.ToUpper(name), func(r rune) bool { return !unicode.IsLetter(r) })
	has := func(list []string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(list, word) })
	}
	if len(words) == 0 || name == "PWD" || strings.HasPrefix(name, "GIT_CONFIG_KEY_") ||
		strings.HasSuffix(name, "CACHE_KEY") {
		return false
	}
	isWebhook := slices.Contains(words, "WEBHOOK") // whose URL is the secret
	if has(openWords) || slices.Contains(openEndings, words[len(words)-1]) && !isWebhook {
		return false
	}
	return has(secretWords) || slices.ContainsFunc(words, func(word string) bool {
		return slices.ContainsFunc(secretEndings, func(ending string) bool { return strings.HasSuffix(word, ending) })
	})
}

func isWord(value string) bool {
	return len(value) < 16 && !strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsLower(r) })
}

func isPath(value string) bool {
	if !filepath.IsAbs(value) {
		return strings.HasPrefix(value, "./")
	}
	_, err := os.Lstat(value)
	return err == nil
}

func looksRandom(value string) bool {
	return slices.ContainsFunc(longRun().FindAllString(value, -1), func(run string) bool {
		return strings.ContainsFunc(run, unicode.IsDigit) && strings.ContainsFunc(run, unicode.IsLetter)
	})
}

var toolPassword = text.Regexp(
	`(?im)(?:^[ \t]*|[<:])[\w.]*(?:token|_auth|password|passphrase|secret)[ \t]*[=:>][ \t]*"?([^\s<"$]+)`)

// LearnToolSettings adds the passwords in the settings of package tools, which builds must be able to read.
func LearnToolSettings(home string) {
	var secrets []Secret
	for _, file := range []string{".npmrc", ".yarnrc.yml", ".m2/settings.xml", ".gradle/gradle.properties"} {
		settings, err := os.ReadFile(filepath.Join(home, file))
		if err != nil {
			continue // most are not there
		}
		for _, m := range toolPassword().FindAllSubmatch(settings, -1) {
			secrets = append(secrets, secretsOf("REGISTRY_PASSWORD", string(m[1]), false)...)
		}
	}
	Add(secrets)
}
