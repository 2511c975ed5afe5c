version: "2"

run:
  timeout: 10m
  allow-serial-runners: true

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [ralph]

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocritic
    - lll
    - misspell
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - usestdlibvars
    - wastedassign

  exclusions:
    rules:
      - linters: [errcheck]
        source: '^\s*defer .*\.Close\('
      # What replaces this field lists no pollers.
      - linters: [staticcheck]
        text: VersionsInfo is deprecated

  settings:
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]

    lll:
      line-length: 120

    misspell:
      ignore-rules: [decisiones] # Spanish, in the words that plans use

    nolintlint:
      require-explanation: true
      require-specific: true

    # The map in ARCHITECTURE.md. The first rules say all that a package may import; the others, who may import one.
    depguard:
      rules:
        pure:
          files: ["**/internal/{work,core,core/*,schedule}/*.go", "!$test"]
          list-mode: strict
          allow: [ralph/internal/work, ralph/internal/core, bytes, cmp, context, crypto/sha256, encoding/json, errors, fmt, io/fs, iter, maps, math, reflect, regexp, slices, strings, time, unicode]

        loop:
          files: ["**/internal/engine/**", "!$test"]
          list-mode: strict
          allow: [$gostd, ralph/internal/work, ralph/internal/core, ralph/internal/schedule, ralph/internal/journal, ralph/internal/wake]

        # Implementations do not import each other.
        siblings:
          files: ["**/internal/{source,executor,judge,target}/**", "!$test"]
          deny:
            - { pkg: ralph/internal/source/, desc: &sibling "implementations meet only in app" }
            - { pkg: ralph/internal/executor/, desc: *sibling }
            - { pkg: ralph/internal/judge/, desc: *sibling }
            - { pkg: ralph/internal/target/, desc: *sibling }

        faces:
          files: [$all, "!$test", "!**/{cmd,bench,e2e}/**", "!**/internal/{cli,repl,tui,web,mcp,viz,render,fleetcli,manual}/**"]
          deny:
            - { pkg: ralph/internal/cli, desc: &faces "only a face imports a face" }
            - { pkg: ralph/internal/repl, desc: *faces }
            - { pkg: ralph/internal/tui, desc: *faces }
            - { pkg: ralph/internal/web, desc: *faces }
            - { pkg: ralph/internal/mcp, desc: *faces }
            - { pkg: ralph/internal/viz, desc: *faces }
            - { pkg: ralph/internal/render, desc: *faces }
            - { pkg: ralph/internal/fleetcli, desc: *faces }

        control:
          files: [$all, "!$test", "!**/{cmd,bench,e2e}/**", "!**/internal/{cli,repl,tui,web,mcp,viz,render,fleetcli,manual}/**"]
          deny:
            - { pkg: ralph/internal/control, desc: &control "only a face acts for a person" }
            - { pkg: ralph/internal/chat, desc: *control }
            - { pkg: ralph/internal/worker, desc: *control }

        app:
          files: [$all, "!$test", "!**/{cmd,bench,e2e}/**", "!**/internal/{cli,repl,tui,web,mcp,viz,render,fleetcli,manual,control,chat}/**"]
          deny:
            - { pkg: ralph/internal/app, desc: "only faces, control and chat make runs" }

        engine:
          files: [$all, "!$test", "!**/{cmd,bench,e2e}/**", "!**/internal/{app}/**"]
          deny:
            - { pkg: ralph/internal/engine, desc: "only app starts the engine" }

        phase:
          files: [$all, "!**/internal/core/**"]
          deny:
            - { pkg: ralph/internal/core/phase, desc: "only an event changes a task" }

        schedule:
          files: [$all, "!$test", "!**/{cmd,bench,e2e}/**", "!**/internal/{engine,status}/**"]
          deny:
            - { pkg: ralph/internal/schedule, desc: "only the engine decides; status may look ahead" }

        notify:
          files: [$all, "!$test", "!**/{cmd,bench,e2e}/**", "!**/internal/{cli,repl,tui,web,mcp,viz,render,fleetcli,manual,control,app,pulls}/**"]
          deny:
            - { pkg: ralph/internal/notify, desc: &notify "it is beside the loop, above the parts" }
            - { pkg: ralph/internal/handover, desc: *notify }
            - { pkg: ralph/internal/pulls, desc: *notify }

        status:
          files: [$all, "!$test", "!**/{cmd,bench,e2e}/**", "!**/internal/{cli,repl,tui,web,mcp,viz,render,fleetcli,manual,control,chat,app,notify,handover,pulls,status/inbox,status/replay}/**"]
          deny:
            - { pkg: ralph/internal/status, desc: &status "it is beside the loop, above the parts" }
            - { pkg: ralph/internal/recovery, desc: *status }
            - { pkg: ralph/internal/publish, desc: *status }

        # Plans are read outside runs, a worker shares code with the checks and its executor, and cli is a pane's program.
        parts:
          files: [$all, "!$test", "!**/{cmd,bench,e2e}/**", "!**/internal/{app,cli,status,control,worker,source,executor,judge,target}/**"]
          deny:
            - { pkg: ralph/internal/source/, desc: &parts "app names the implementations" }
            - { pkg: ralph/internal/executor/, desc: *parts }
            - { pkg: ralph/internal/judge/, desc: *parts }
            - { pkg: ralph/internal/target, desc: *parts }

        provision:
          files: [$all, "!$test", "!**/{cmd,bench,e2e}/**", "!**/internal/{app,worker,recovery,worktest,source,executor,judge,target}/**"]
          deny:
            - { pkg: ralph/internal/provision, desc: &provision "it serves the parts of a run" }
            - { pkg: ralph/internal/dialogue, desc: *provision }

        project:
          files: [$all, "!$test", "!**/{cmd,bench,e2e}/**", "!**/internal/{cli,repl,tui,web,mcp,viz,render,fleetcli,manual,control,chat,worker,app,talk,secret,inspect,evidence,provision,dialogue,worktest,notify,handover,pulls,status,recovery,publish,source,executor,judge,target}/**"]
          deny:
            - { pkg: ralph/internal/project, desc: &project "a leaf knows of no project" }
            - { pkg: ralph/internal/secret, desc: *project }

        apiagent:
          files: [$all, "!**/cmd/ralph-agent/**", "!**/internal/apiagent/**"]
          deny:
            - { pkg: ralph/internal/apiagent, desc: "ralph runs ralph-agent as a program" }

        models:
          files: [$all, "!**/internal/apiagent/llm/{anthropic,openai}/*.go"]
          deny:
            - { pkg: github.com/anthropics/, desc: &model "ralph calls no model: the agent programs do" }
            - { pkg: github.com/openai/, desc: *model }
            - { pkg: github.com/sashabaranov/go-openai, desc: *model }
            - { pkg: google.golang.org/genai, desc: *model }
            - { pkg: github.com/google/generative-ai-go, desc: *model }
            - { pkg: cloud.google.com/go/vertexai, desc: *model }
            - { pkg: github.com/aws/aws-sdk-go-v2/service/bedrock, desc: *model }
            - { pkg: github.com/ollama/, desc: *model }
            - { pkg: github.com/tmc/langchaingo, desc: *model }
