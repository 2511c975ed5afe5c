package toolchain

// kind is what a command is for. Checks run in this order, so that the tests see the files before any linter has.
type kind int

const (
	setup kind = iota
	test
	types
	lint
	format
)

// A tool is a way to build and test a project.
type tool struct {
	mark clue // makes a folder one of its projects
	// member makes a folder part of the project at the top, whose setup and checks take it in.
	member clue
	// scriptsIn names the files, of which the first found defines its scripts.
	scriptsIn string
	// programs are the words by which a runner's target is seen to call it. A runner has none.
	programs string
	// alwaysSetUp has the top folder set up even if the tool has no check there.
	alwaysSetUp bool
	// starts are the ways to start it, for {run}.
	starts []rule
	// rules are in order of preference: of each kind, the first that fits wins.
	rules []rule
}

// A rule gives a command. In it, {file} is the file that its clue found.
type rule struct {
	kind    kind
	run     string
	when    clue
	scripts string // names, of which the project must define one, for {script}
	needs   string // a program that the rest of the toolchain does not bring
}

// CMakeFolder is where the detected check builds. Projects often track a folder named build.
const CMakeFolder = "cmake-build-ralph"

const (
	makefiles = "GNUmakefile makefile Makefile"
	justfiles = "justfile Justfile JUSTFILE .justfile"
	taskfiles = "Taskfile.yml taskfile.yml Taskfile.yaml taskfile.yaml Taskfile.dist.yml Taskfile.dist.yaml"
	denoFiles = "deno.json deno.jsonc"
	npmLocks  = "package-lock.json npm-shrinkwrap.json"
	bunLocks  = "bun.lock bun.lockb"
	nodeLocks = "pnpm-lock.yaml yarn.lock " + bunLocks + " " + npmLocks
	gemLists  = "Gemfile Gemfile.lock *.gemspec"
	jsTests   = "*[._]test.[jt]s* */*[._]test.[jt]s* */*/*[._]test.[jt]s* *.spec.[jt]s* */*.spec.[jt]s* test.[jt]s"

	typeScripts   = "typecheck type-check check-types check:types test:types"
	lintScripts   = "lint lint:check lint:ci lint-check"
	formatScripts = "format:check fmt:check prettier:check check:format format-check fmt-check check-format"

	// Gems that the machine lacks go into the workspace, since the sandbox keeps its own folder of gems read-only.
	bundleInstall = "bundle install --local || (bundle config set --local path vendor/bundle && bundle install)"
	loadRubyTests = `ruby -Ilib -Itest -e 'Dir["./test/**/{*_test,test_*}.rb"].sort.each { |f| require f }'`
)

var (
	nodeWorkspace = anyOf(file("pnpm-workspace.yaml"), holds("package.json", `"workspaces"\s*:`))
	namesBun      = holds("package.json", `"packageManager"\s*:\s*"bun@`)
	rakeTests     = holds("Rakefile", `TestTask|task\W+test\b`)
	rubyTests     = file("test/*_test.rb test/test_*.rb test/*/*_test.rb test/*/test_*.rb")
	cargoMembers  = holds("Cargo.toml", `(?m)^\[workspace\b`)
	dotnetTests   = anyOf(file("*.sln *.slnx"), holds("*.[cf]sproj *.vbproj", `(?i)Test\.Sdk|xunit|[nt]unit|mstest`))
	// A *.jar in .gitignore often leaves the wrapper without its program.
	wholeGradlew = anyOf(file("gradle/wrapper/gradle-wrapper.jar"), not(file("gradle/wrapper/*.properties")))
)

// inCI finds a command in the repository's CI files, for a linter that may have no settings of its own.
func inCI(command string) clue {
	return near(holds(".github/workflows/*.y*ml .gitlab-ci.yml", `(?m)^[^#\n]*\b`+command))
}

func runner(program, files string) tool {
	run := program + " {script}"
	return tool{mark: file(files), scriptsIn: files, rules: []rule{
		{kind: test, run: run, scripts: "test", needs: program},
		{kind: types, run: run, scripts: typeScripts, needs: program},
		{kind: lint, run: run, scripts: lintScripts, needs: program},
		{kind: format, run: run, scripts: formatScripts, needs: program},
	}}
}

// pythonTool starts a linter from the project's environment if that has it, and else from the PATH.
func pythonTool(name string) []rule {
	locked := `(?m)^name = "` + name + `"`
	return []rule{
		{run: "uv run " + name, when: near(holds("uv.lock", locked))},
		{run: "poetry run " + name, when: holds("poetry.lock", locked)},
		{run: name, needs: name},
	}
}

// runners hold a project's own commands, which are preferred to those of its tools.
var runners = []tool{runner("just", justfiles), runner("task", taskfiles), runner("make", makefiles)}

var tools = []tool{
	{
		mark: file("go.mod"), programs: "go gotestsum ginkgo golangci-lint",
		rules: []rule{
			{kind: test, run: "go test ./..."},
			{kind: lint, run: "golangci-lint run --allow-parallel-runners", needs: "golangci-lint",
				when: all(near(file(".golangci.*")), not(near(holds(".golangci.*", `\bfix\W+true`))))},
			{kind: lint, run: "go vet ./...", when: inCI("go vet")},
		},
	},
	{
		mark: file("package.json " + nodeLocks), member: all(above(nodeWorkspace), not(file(nodeLocks))),
		scriptsIn: "package.json", programs: "npm pnpm yarn bun npx node jest vitest eslint tsc", alwaysSetUp: true,
		starts: []rule{
			{run: "npm", when: holds("package.json", `"packageManager"\s*:\s*"npm@`)},
			{run: "pnpm", when: holds("package.json", `"packageManager"\s*:\s*"pnpm@`)},
			{run: "yarn", when: holds("package.json", `"packageManager"\s*:\s*"yarn@`)},
			{run: "bun", when: namesBun},
			{run: "pnpm", when: file("pnpm-lock.yaml")},
			{run: "yarn", when: file("yarn.lock")},
			{run: "bun", when: file(bunLocks)},
			{run: "npm", when: file(npmLocks)},
			{run: "pnpm", when: all(above(nodeWorkspace), above(file("pnpm-lock.yaml")))},
			{run: "yarn", when: all(above(nodeWorkspace), above(file("yarn.lock")))},
			{run: "bun", when: all(above(nodeWorkspace), above(file(bunLocks)))},
			{run: "npm"},
		},
		rules: []rule{
			{kind: setup, run: "pnpm install --frozen-lockfile", when: file("pnpm-lock.yaml")},
			{kind: setup, run: "yarn install --immutable", when: all(file("yarn.lock"), file(".yarnrc.yml"))},
			{kind: setup, run: "yarn install --frozen-lockfile", when: file("yarn.lock")},
			{kind: setup, run: "bun install --frozen-lockfile", when: file(bunLocks)},
			{kind: setup, run: "npm ci --no-audit --no-fund", when: file(npmLocks)},
			// A library often has no lock file, and its checks get no packages but setup's.
			{kind: setup, run: "npm install --no-package-lock --no-audit --no-fund", when: all(
				holds("package.json", `"(devD|d)ependencies"\s*:\s*\{\s*"|"workspaces"\s*:`),
				not(file("node_modules deno.lock")))},
			// `bun test` is Bun's own runner, whatever the script says.
			{kind: test, run: "{run} run test", scripts: "test", when: near(anyOf(namesBun, file(bunLocks)))},
			{kind: test, run: "{run} test", scripts: "test"},
			{kind: test, run: "{run} run {script}", scripts: "test:ci test:run test:unit"},
			{kind: test, run: "bun test", when: all(file(bunLocks), file(jsTests), not(nodeWorkspace),
				not(holds("package.json", `"(test|vitest|jest|@playwright/test)"\s*:`)))},
			{kind: types, run: "{run} run {script}", scripts: typeScripts},
			{kind: types, run: "{run} run {script}", scripts: "check",
				when: holds("package.json", `"check"\s*:\s*"[^"]*\b(svelte-check|astro check|tsc)\b`)},
			// With no settings, `next lint` asks which to write.
			{kind: lint, run: "{run} run {script}", scripts: lintScripts,
				when: anyOf(not(holds("package.json", `"next lint`)), file(".eslintrc* eslint.config.*"))},
			{kind: format, run: "{run} run {script}", scripts: formatScripts},
		},
	},
	{
		// Beside a lock file of Node's, deno.json is there to publish the package.
		mark: all(file(denoFiles), not(file(nodeLocks))), member: above(holds(denoFiles, `"workspace"\s*:`)),
		scriptsIn: denoFiles, programs: "deno",
		rules: []rule{
			// Deno 1 wrote earlier versions, and has no such command.
			{kind: setup, run: "deno install --frozen", when: holds("deno.lock", `^\s*\{\s*"version"\s*:\s*"[4-9]"`)},
			{kind: test, run: "deno task {script}", scripts: "test test:ci"},
			{kind: test, run: "deno test --allow-all",
				when: all(file(denoFiles), file(jsTests), not(holds("package.json", `"test"\s*:`)))},
			{kind: types, run: "deno task {script}", scripts: typeScripts + " check"},
			{kind: lint, run: "deno task {script}", scripts: lintScripts},
			{kind: lint, run: "deno lint", when: anyOf(holds(denoFiles, `"lint"\s*:\s*\{`), inCI("deno lint"))},
			{kind: format, run: "deno fmt --check", when: anyOf(holds(denoFiles, `"fmt"\s*:\s*\{`), inCI("deno fmt"))},
		},
	},
	{
		mark: file("Cargo.toml"), member: above(cargoMembers), programs: "cargo",
		rules: []rule{
			// With a package at the top, cargo would test that alone.
			{kind: test, run: "cargo test --workspace", when: all(cargoMembers,
				holds("Cargo.toml", `(?m)^\[package\]`), not(holds("Cargo.toml", "default-members")))},
			{kind: test, run: "cargo test"},
			{kind: lint, run: "cargo clippy -- -D warnings", when: inCI(`cargo clippy.*-D ?warnings`), needs: "cargo-clippy"},
			{kind: lint, run: "cargo clippy", needs: "cargo-clippy",
				when: anyOf(file("clippy.toml .clippy.toml"), holds("Cargo.toml", `lints\.clippy`), inCI("cargo clippy"))},
			{kind: format, run: "cargo fmt --check", when: inCI("cargo fmt"), needs: "cargo-fmt"},
		},
	},
	{
		mark:   anyOf(file("pyproject.toml setup.py setup.cfg requirements*.txt Pipfile pytest.ini tox.ini"), atTop),
		member: not(file("uv.lock poetry.lock")), programs: "pytest python python3 uv poetry tox nox", alwaysSetUp: true,
		starts: []rule{
			{run: "uv run", when: file("uv.lock")},
			{run: "poetry run", when: file("poetry.lock")},
			{run: "uv run", when: above(holds("pyproject.toml", `tool\.uv\.workspace`))},
			{run: "python3 -m"}, // as a module, pytest imports from the workspace before any installed copy
		},
		rules: []rule{
			{kind: setup, run: "uv sync --frozen", when: file("uv.lock")},
			{kind: setup, run: "poetry install --no-interaction", when: file("poetry.lock")},
			{kind: test, run: "{run} pytest", when: anyOf(holds("pyproject.toml setup.cfg tox.ini", "pytest"),
				file("pytest.ini pytest.toml conftest.py tests/conftest.py"),
				file("test_*.py tests/test_*.py tests/*_test.py test/test_*.py"))},
		},
	},
	{
		mark:     anyOf(file("mypy.ini .mypy.ini"), holds("pyproject.toml setup.cfg", `(?m)^\[(tool\.)?mypy\]`)),
		programs: "mypy", starts: pythonTool("mypy"),
		rules: []rule{
			{kind: types, run: "{run}", when: holds("mypy.ini .mypy.ini pyproject.toml setup.cfg",
				`(?m)^\[(tool\.)?mypy\].*(\n+[^\[\n].*)*\n+(files|packages|modules) *=`)},
			{kind: types, run: "{run} src", when: given(file("src/*.py src/*/*.py"))},
			{kind: types, run: "{run} app", when: given(file("app/__init__.py"))},
			{kind: types, run: "{run} ."},
		},
	},
	{
		mark:     anyOf(file("ruff.toml .ruff.toml"), holds("pyproject.toml", `(?m)^\[tool\.ruff\b`)),
		programs: "ruff", starts: pythonTool("ruff"),
		rules: []rule{
			{kind: lint, run: "{run} check --no-fix"},
			{kind: format, run: "{run} format --check", when: inCI("ruff format")},
		},
	},
	{
		mark:     anyOf(file(".flake8"), holds("setup.cfg tox.ini", `(?m)^\[flake8\]`)),
		programs: "flake8", starts: pythonTool("flake8"),
		rules: []rule{{kind: lint, run: "{run} --extend-exclude=.venv"}},
	},
	{
		mark: file("pom.xml"), member: above(file("pom.xml")), programs: "mvn mvnw",
		starts: []rule{{run: "./mvnw", when: executable("mvnw")}, {run: "sh mvnw", when: file("mvnw")}, {run: "mvn"}},
		rules: []rule{
			// These plugins run after the phase "test". So does signing, which needs the user's key.
			{kind: test, run: "{run} --batch-mode verify -Dgpg.skip",
				when: holds("pom.xml", `(failsafe|checkstyle|pmd)-plugin|spot(less|bugs)-maven-plugin`)},
			{kind: test, run: "{run} --batch-mode test"},
		},
	},
	{
		mark:   all(file("build.gradle build.gradle.kts settings.gradle settings.gradle.kts"), not(file("pom.xml"))),
		member: above(file("settings.gradle settings.gradle.kts")), programs: "gradle gradlew",
		starts: []rule{
			{run: "./gradlew", when: all(executable("gradlew"), wholeGradlew)},
			{run: "bash gradlew", when: all(file("gradlew"), wholeGradlew)},
			{run: "gradle"},
		},
		rules: []rule{{kind: test, run: "{run} check"}}, // the tests, and every linter that the build applies
	},
	{
		mark: dotnetTests, member: above(file("*.sln *.slnx")), programs: "dotnet",
		rules: []rule{
			{kind: test, run: "dotnet test {file}", when: all(dotnetTests, several("*.sln *.slnx *.*proj"))},
			{kind: test, run: "dotnet test"},
			{kind: format, run: "dotnet format --verify-no-changes",
				when: all(inCI("dotnet format"), not(several("*.sln *.slnx *.*proj")))},
		},
	},
	{
		mark: file("Gemfile Rakefile *.gemspec"), member: not(file("Gemfile")), programs: "bundle rake rspec rails ruby",
		starts: []rule{{run: "bundle exec", when: near(file("Gemfile"))}, {run: ""}},
		rules: []rule{
			{kind: setup, run: bundleInstall, when: file("Gemfile")},
			{kind: test, run: "{run} rspec", when: file(".rspec spec/spec_helper.rb spec/*_spec.rb spec/*/*_spec.rb")},
			{kind: test, run: "{run} rails test", when: all(file("bin/rails"), file("test"))},
			// Bundler runs no rake that the bundle lacks.
			{kind: test, run: "{run} rake test",
				when: all(rakeTests, anyOf(holds(gemLists, `\brake\b`), not(file("Gemfile")), not(rubyTests)))},
			{kind: test, run: "{run} " + loadRubyTests, when: rubyTests},
			{kind: types, run: "{run} srb tc", when: all(file("sorbet/config"), holds(gemLists, "sorbet"))},
			{kind: lint, run: "{run} standardrb --no-fix", when: holds("Gemfile *.gemspec", `["']standard["']`)},
			{kind: lint, run: "{run} rubocop", when: all(file(".rubocop.yml"), holds(gemLists, "rubocop"))},
		},
	},
	{
		mark: file("composer.json"), member: all(above(file("composer.json")), not(file("composer.lock"))),
		scriptsIn: "composer.json", programs: "composer php phpunit pest",
		rules: []rule{
			{kind: setup, run: "composer install --no-interaction --no-progress"},
			{kind: test, run: "composer {script}", scripts: "test tests"},
			{kind: test, run: "composer exec pest", when: holds("composer.json", `"pestphp/pest"`)},
			{kind: test, run: "composer exec phpunit", when: file("phpunit.xml phpunit.xml.dist phpunit.dist.xml")},
			{kind: types, run: "composer {script}", scripts: typeScripts + " analyse analyze phpstan psalm"},
			{kind: types, run: "composer exec phpstan",
				when: all(file("phpstan.neon* phpstan.dist.neon"), holds("composer.json", `/(phpstan|larastan)"`))},
			{kind: lint, run: "composer {script}", scripts: lintScripts + " test:lint phpcs"},
		},
	},
	{
		mark: file("mix.exs"), member: above(holds("mix.exs", "apps_path")), programs: "mix",
		rules: []rule{
			{kind: setup, run: "mix deps.get"},
			{kind: test, run: "mix test"},
			{kind: lint, run: "mix credo", when: holds("mix.exs", `\{:credo\b`)},
			{kind: format, run: "mix format --check-formatted", when: inCI("mix format")},
		},
	},
	{
		mark: all(file("CMakeLists.txt"), not(above(file("CMakeLists.txt")))), programs: "cmake ctest",
		rules: []rule{{
			kind: test,
			run: "cmake -B " + CMakeFolder + " && cmake --build " + CMakeFolder +
				" && ctest --test-dir " + CMakeFolder + " --output-on-failure --no-tests=error",
			when: holds("CMakeLists.txt", `(?im)^\s*(enable_testing\s*\(|include\s*\(\s*CTest\b)`),
		}},
	},
}
