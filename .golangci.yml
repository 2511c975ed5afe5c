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

    nolintlint:
      require-explanation: true
      require-specific: true

    # The layers: faces import the engine, the engine imports the parts, and core stands alone.
    depguard:
      rules:
        core:
          files: ["**/internal/core/**", "!$test"]
          deny:
            - { pkg: ralph/, desc: core imports nothing of ours }
            - { pkg: os, desc: core does no I/O }
            - { pkg: io, desc: core does no I/O }
            - { pkg: net, desc: core does no I/O }
            - { pkg: log, desc: core does no I/O }
            - { pkg: syscall, desc: core does no I/O }
            - { pkg: database/, desc: core does no I/O }
            - { pkg: math/rand, desc: core is deterministic }
            - { pkg: crypto/rand, desc: core is deterministic }

        parts:
          files:
            - "**/internal/{checkout,glob,remote,wake,workspace,journal,plan,planning,pane,fleet,flock,git,guard,proc,runner,agent,delegate,config,prompt,text,toolchain}/**"
          deny:
            - { pkg: ralph/internal/engine, desc: "the engine imports the parts, never the reverse" }

        faces:
          files:
            - "**/internal/{checkout,glob,remote,wake,workspace,core,engine,journal,plan,planning,pane,fleet,flock,git,guard,proc,runner,agent,delegate,config,prompt,text,toolchain}/**"
          deny:
            - { pkg: ralph/internal/cli, desc: &face "a face imports the engine and the parts, never the reverse" }
            - { pkg: ralph/internal/repl, desc: *face }
            - { pkg: ralph/internal/view, desc: *face }
            - { pkg: ralph/internal/tui, desc: *face }
            - { pkg: ralph/internal/web, desc: *face }
            - { pkg: ralph/internal/mcp, desc: *face }

        models:
          files: [$all]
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
