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
	p.hasCached(cached)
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

	p.buildsConfined("src/lib.rs",
		`#[test] fn answers() { println!("the answer is {}", 2 * half::HALF); assert_eq!(half::HALF, 21) }`,
		"cargo test --lib -- --nocapture", ".cargo/git/checkouts/half-*")
}

// landsWithNoConfig lands a task that writes some files. The checks that ralph detects must note what they saw.
func (p *project) landsWithNoConfig(written files, notes string, says ...string) {
	p.t.Helper()
	for name, code := range written {
		p.write(files{p.side + "/work/" + name: code})
	}
	p.agent(`cp -R "$SIDE/work/." .`)

	p.ralph(0, "build", "--max-attempts", "1").says(says...)

	equal(p.t, "what the checks saw", p.notes(), notes)
	for name, code := range written {
		equal(p.t, name, p.sh("git show HEAD:"+name), code)
	}
}

func (p *project) hasCached(pattern string) {
	p.t.Helper()
	if found, _ := filepath.Glob(filepath.Join(p.env["HOME"], pattern)); len(found) == 0 {
		p.t.Errorf("the home folder has no %s", pattern)
	}
}

// javaMain also needs a temporary file, which Java puts in /tmp unless told otherwise.
const javaMain = `import java.io.*;
public class Main {
	public static void main(String[] args) throws Exception {
		File.createTempFile("answer", null);
		boolean free = new File(System.getenv("HOME"), "f").mkdir();
		try (Writer notes = new FileWriter(System.getenv("SIDE") + "/notes", true)) {
			notes.write((free ? "free " : "confined ") + 2 * 21 + "\n");
		}
	}
}`

func TestAGradleProjectNeedsNoConfig(t *testing.T) {
	t.Parallel()
	p := newSandboxedProject(t, planOf("T1: Answer").and(".gitignore", "build\n.gradle\n").
		and("build.gradle", "plugins { id 'application' }\napplication.mainClass = 'Main'\ncheck.dependsOn run\n"))
	rig.Gradle(t, p.env)

	p.landsWithNoConfig(files{"src/main/java/Main.java": javaMain}, "confined 42",
		"gradle check (detected from build.gradle)")

	p.hasCached(".gradle/caches/*")
}

func TestAMavenProjectNeedsNoConfig(t *testing.T) {
	t.Parallel()
	p := newSandboxedProject(t, planOf("T1: Answer").and(".gitignore", "target\n").and("pom.xml", `<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>example</groupId><artifactId>answer</artifactId><version>1</version>
  <properties><maven.compiler.source>8</maven.compiler.source>`+
		`<maven.compiler.target>8</maven.compiler.target></properties>
  <build><plugins>
    <plugin><artifactId>maven-resources-plugin</artifactId><version>${maven-resources-plugin.version}</version></plugin>
    <plugin><artifactId>maven-compiler-plugin</artifactId><version>${maven-compiler-plugin.version}</version></plugin>
    <plugin><artifactId>maven-surefire-plugin</artifactId><version>${maven-surefire-plugin.version}</version></plugin>
  </plugins></build>
</project>`).and("src/test/java/MainTest.java",
		"public class MainTest { public void testMain() throws Exception { Main.main(null); } }"))
	rig.Maven(t, p.env)

	p.landsWithNoConfig(files{"src/main/java/Main.java": javaMain}, "confined 42",
		"mvn --batch-mode test (detected from pom.xml)")

	p.hasCached(".m2/repository/org/apache/maven/plugins/maven-surefire-plugin/*/*.jar")
}

func TestARubyBackendAndAnNpmFrontendNeedNoConfig(t *testing.T) {
	t.Parallel()
	p := newSandboxedProject(t, planOf("T1: Answer").and("backend/Gemfile", "gem 'minitest'\ngem 'rake'\n").
		and("backend/Rakefile", "require 'rake/testtask'\nRake::TestTask.new\n").
		and("frontend/package.json", `{"dependencies": {"half": "file:half"},
			"scripts": {"test": "node -e 'require(\"half\")'", "lint": "echo linted >>\"$SIDE/notes\""}}`).
		and("frontend/half/package.json", `{"name": "half", "version": "1.0.0"}`).and("frontend/half/index.js", ""))
	rig.Ruby(t, p.env)
	rig.Npm(t, p.env)

	// The runs for evidence leave the linter out, and the new test fails there before it notes anything.
	p.landsWithNoConfig(files{"backend/lib/answer.rb": "def answer = 2 * 21",
		"backend/test/test_answer.rb": `require "answer"
require "minitest/autorun"
class AnswerTest < Minitest::Test
  def test_answer
    assert_equal 42, answer
    assert_raises(SystemCallError) { File.write("#{Dir.home}/f", "") }
    File.write("#{ENV["SIDE"]}/notes", "confined\n", mode: "a")
  end
end`}, "confined linted",
		"cd ./backend && bundle exec rake test (detected from backend/Rakefile)", "(detected from backend/Gemfile)",
		"cd ./frontend && npm run lint (detected from frontend/package.json)")

	contains(t, "the commit", p.sh("git log -1 --format=%B"), "Ralph-Evidence: proven")
	equal(t, "its files", words(p.sh("git show --name-only --format=")),
		"PLAN.md backend/lib/answer.rb backend/test/test_answer.rb")
	p.ralph(0, "doctor").says("bundle install", "(detected from backend/Gemfile)", "(detected from backend/Rakefile)")
}
