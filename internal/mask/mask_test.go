package mask

import (
	"encoding/base64"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const (
	body       = "MIIEowIBAAKCAQEAmadeupmadeupmadeupmadeupmadeupmadeupmadeupmadeup"
	begin, end = "-----BEGIN EC PRIVATE" + " KEY-----\n", "\n-----END EC PRIVATE KEY-----\n"
	odd        = `with "quotes" <in>/`
)

func knowOnly(environ ...string) {
	latest.Store(&known{all: newTable(nil), sure: newTable(nil)})
	Learn(environ)
}

func TestOutputIsMaskedWhereverItIsSplit(t *testing.T) {
	knowOnly("A_KEY=madeupkey1m", "B_TOKEN=madeupkey1mlonger", "PASSWORD="+odd, "SHORT_KEY=true", "HOME=/home/somebody",
		"DATABASE_URL=db://me:s3cret%21word@host/db", "C_SECRET=first line\nsecond line", "KEY_FILE=keys/mine.pem")
	encoded := base64.StdEncoding.EncodeToString([]byte("me:madeupkey1mlonger!"))
	for printed, want := range map[string]string{
		"madeupkey1m madeupkey1mlonger madeup": "[$A_KEY] [$B_TOKEN] madeup",
		odd + " " + url.QueryEscape(odd):       "[$PASSWORD] [$PASSWORD]",
		`with \"quotes\" \u003cin\u003e/`:      "[$PASSWORD]",
		`with \"quotes\" <in>\/`:               "[$PASSWORD]",
		encoded:                                "bWU6[$B_TOKEN]ZXIh",
		"\x1b[31mmadeup\x1b[0mkey1m":           "[$A_KEY]",
		"db://me:s3cret%21word@ s3cret!word":   "db://me:[$DATABASE_URL]@ [$DATABASE_URL]",
		"second line\n":                        "[$C_SECRET]\n",
		"true /home/somebody keys/mine.pem":    "true /home/somebody keys/mine.pem",
		begin + body + end + body:              begin + "M[masked]" + end + body,
	} {
		for cut := range len(printed) + 1 {
			var s Stream
			got := string(s.Next([]byte(printed[:cut]))) + string(s.Next([]byte(printed[cut:]))) + string(s.End())
			if got != want {
				t.Fatalf("%q, split at %d, became %q, want %q", printed, cut, got, want)
			}
		}
	}
}

func TestAStreamHoldsBackLittle(t *testing.T) {
	knowOnly("A_KEY=aaaaaaaaab")
	var s Stream
	if got := string(s.Next([]byte("testing... aa"))); got != "testing... " {
		t.Errorf("got %q", got)
	}
	for range 100 {
		s.Next([]byte(strings.Repeat("-a", 10_000)))
	}
	if len(s.held) > 2*mostHeld {
		t.Errorf("it holds %d bytes", len(s.held))
	}
}

func TestEnvFiles(t *testing.T) {
	knowOnly()
	dir := t.TempDir()
	for name, contents := range map[string]string{
		".env.local": "# note\nexport A_KEY='made up one'\r\nSHOP=made0up0made0up0two # why\nREGION=eu-west-1\n" +
			"NODE_ENV=development\nAPP=http://localhost:3000\nB_KEY=\"made \\\"up\\\"\"\n",
		".env.example": "A_KEY=your-key-here\n",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(contents), 0o600); err != nil {
			t.Fatal(err)
		}
		LearnFile(filepath.Join(dir, name))
	}
	const values = `made up one made0up0made0up0two made "up" eu-west-1`
	const left = " development http://localhost:3000 your-key-here"
	if got := Output(values + left); got != "[$A_KEY] [$SHOP] [$B_KEY] [$REGION]"+left {
		t.Errorf("as output: %q", got)
	}
	if got := Text(values + left); got != "[$A_KEY] [$SHOP] [$B_KEY] eu-west-1"+left {
		t.Errorf("as text: %q", got)
	}
}

func TestJSONKeepsItsIdsAndStaysValid(t *testing.T) {
	knowOnly("A_KEY=n0t-a-key")
	got := string(JSON([]byte(`{"id":"n0t-a-key","text":"n0t-a-key\n0t-a-key","remarks":["a","n0t-a-key"]}`)))
	if want := `{"id":"n0t-a-key","text":"[$A_KEY]\n0t-a-key","remarks":["a","[$A_KEY]"]}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestPasswordsInToolSettingsAreMasked(t *testing.T) {
	home := t.TempDir()
	for file, settings := range map[string]string{
		".npmrc":                    "registry=https://mirror.example\n//mirror.example/:_authToken=made-up-npm-1\n",
		".m2/settings.xml":          "<server><username>releaser</username><password>made-up-mvn-2</password></server>",
		".gradle/gradle.properties": "org.gradle.jvmargs=-Xmx2048m\nossrhPassword = made-up-gradle-3\r\n",
	} {
		path := filepath.Join(home, file)
		err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(settings), 0o600))
		if err != nil {
			t.Fatal(err)
		}
	}
	LearnToolSettings(home)
	got := Output("made-up-npm-1 made-up-mvn-2 made-up-gradle-3 releaser -Xmx2048m")
	if want := strings.Repeat("[$REGISTRY_PASSWORD] ", 3) + "releaser -Xmx2048m"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestShortSecretsAreMaskedAsWholeWords(t *testing.T) {
	knowOnly("DB_PASSWORD=hunter2", "MAIL_PASS=shop", "CACHE_URL=redis://:p@5!@host", "A_TOKEN=true", "B_SECRET=123456",
		"C_PASSWORD=Admin", "D_TOKEN=x1", "SORT_KEY=name", "TOKEN_TTL=30days", "E_SECRET=${X}")
	const ordinary = "hunter22 ahunter2 shops workshop shop/a.go src/shop shop.py my-shop " +
		"true 123456 Admin x1 name 30days ${X}"
	for printed, want := range map[string]string{
		"hunter2":                        "[$DB_PASSWORD]",
		"me/hunter2@db hunter2,hunter2.": "me/[$DB_PASSWORD]@db [$DB_PASSWORD],[$DB_PASSWORD].",
		`"a\nhunter2" p%3Dhunter2`:       `"a\n[$DB_PASSWORD]" p%3D[$DB_PASSWORD]`,
		"is \x1b[31mhunter2\x1b[0m":      "is [$DB_PASSWORD]",
		"\x1b[31mhunter22":               "\x1b[31mhunter22",
		"pass=shop. Or shop":             "pass=[$MAIL_PASS]. Or [$MAIL_PASS]",
		"p@5! p%405%21":                  "[$CACHE_URL] [$CACHE_URL]",
		ordinary:                         ordinary,
	} {
		for size := 1; size <= len(printed); size++ {
			var s Stream
			var got []byte
			for piece := range slices.Chunk([]byte(printed), size) {
				got = append(got, s.Next(piece)...)
			}
			if got = append(got, s.End()...); string(got) != want {
				t.Fatalf("%q, in pieces of %d, became %q, want %q", printed, size, got, want)
			}
		}
	}
	if got := Text("the shop has hunter2"); got != "the shop has [$DB_PASSWORD]" {
		t.Errorf("as text: %q", got)
	}
}
