package e2e

import (
	"path/filepath"
	"testing"

	"ralph/e2e/rig"
)

// buildsConfined lands a task that writes source, whose check must print "the answer is 42"
// and leave a file that matches cached in the home folder. It runs the check once.
func (p *project) buildsConfined(source, code, check, cached string) {
	p.t.Helper()
	p.write(files{p.side + "/code": code, p.side + "/check.sh": prelude + `
if (: >"$HOME/f") 2>/dev/null; then note free; else note confined; fi
` + check + ` >"$SIDE/output" 2>&1 || { cat "$SIDE/output"; exit 1; }
`})
	p.agent(`mkdir -p ` + filepath.Dir(source) + ` && cp "$SIDE/code" ` + source)

	p.ralph(0, "build")

	equal(p.t, "runs of the check", p.notes(), "confined")
	contains(p.t, "the check's output", p.read(p.side+"/output"), "the answer is 42")
	equal(p.t, "what landed", p.sh("git show HEAD:"+source), code)
	if found, _ := filepath.Glob(filepath.Join(p.env["HOME"], cached)); len(found) == 0 {
		p.t.Errorf("the home folder has no %s", cached)
	}
}

// toolchainPlan gives the check to the task, as the project's would also run before the work exists.
func toolchainPlan() files {
	return planOf("T1: Answer | verify: `sh \"$SIDE/check.sh\"`").configured("verify = []\nmax_attempts = 1")
}

func TestNpmBuildsInTheSandbox(t *testing.T) {
	t.Parallel()
	p := newSandboxedProject(t, toolchainPlan().and(".gitignore", "node_modules\n").and("package.json",
		`{"scripts": {"test": "node main.js"}, "dependencies": {"half": "file:half.tgz"}}`))
	rig.Npm(t, p.env)
	p.write(files{
		p.side + "/package/package.json": `{"name": "half", "version": "1.0.0"}`,
		p.side + "/package/index.js":     "module.exports = 21",
	})
	p.sh(`tar -czf half.tgz -C "$SIDE" package && git add -A && git commit -qm Depend`)

	p.buildsConfined("main.js", `console.log("the answer is", 2 * require("half"))`,
		"npm test", ".npm/_cacache/content-v2/*")
}

func TestCargoBuildsInTheSandbox(t *testing.T) {
	t.Parallel()
	const manifest = "[package]\nversion = '1.0.0'\nedition = '2021'\n"
	p := newSandboxedProject(t, toolchainPlan().and(".gitignore", "target\nCargo.lock\n"))
	rig.Cargo(t, p.env)
	dependency := "[dependencies.half]\ngit = 'file://" + p.side + "/half'\n"
	p.write(files{
		"Cargo.toml":                manifest + "name = 'answer'\n" + dependency,
		p.side + "/half/Cargo.toml": manifest + "name = 'half'\n",
		p.side + "/half/src/lib.rs": "pub const HALF: u8 = 21;\n",
	})
	p.sh(`git add -A; git commit -qm Depend; cd "$SIDE/half"; git init -q; git add -A; git commit -qm Start`)

	p.buildsConfined("src/lib.rs", `#[test] fn answers() { println!("the answer is {}", 2 * half::HALF); assert_eq!(half::HALF, 21) }`,
		"cargo test --lib -- --nocapture", ".cargo/git/checkouts/half-*")
}

// javaMain also needs a temporary file, which Java puts in /tmp unless told otherwise.
const javaMain = `public class Main {
	public static void main(String[] args) throws Exception {
		java.io.File.createTempFile("answer", null);
		System.out.println("the answer is " + 2 * 21);
	}
}`

func TestGradleBuildsInTheSandbox(t *testing.T) {
	t.Parallel()
	p := newSandboxedProject(t, toolchainPlan().and(".gitignore", "build\n.gradle\n").
		and("build.gradle", "plugins { id 'application' }\napplication.mainClass = 'Main'\n"))
	rig.Gradle(t, p.env)

	p.buildsConfined("src/main/java/Main.java", javaMain, "gradle --offline run", ".gradle/caches/*")
}

func TestMavenBuildsInTheSandbox(t *testing.T) {
	t.Parallel()
	p := newSandboxedProject(t, toolchainPlan().and(".gitignore", "target\n").and("pom.xml", `<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>example</groupId><artifactId>answer</artifactId><version>1</version>
  <build><plugins>
    <plugin><artifactId>maven-compiler-plugin</artifactId><version>${maven-compiler-plugin.version}</version></plugin>
    <plugin>
      <groupId>org.codehaus.mojo</groupId><artifactId>exec-maven-plugin</artifactId>
      <version>${exec-maven-plugin.version}</version>
    </plugin>
  </plugins></build>
</project>`))
	rig.Maven(t, p.env)

	p.buildsConfined("src/main/java/Main.java", javaMain,
		"mvn --batch-mode --quiet compiler:compile exec:java -Dexec.mainClass=Main",
		".m2/repository/org/codehaus/mojo/exec-maven-plugin/*/*.jar")
}
