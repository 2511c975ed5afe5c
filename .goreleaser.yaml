# .ci/release builds a snapshot from this, and tries it.
version: 2
project_name: ralph

before:
  hooks:
    - rm -rf .manual
    - go run ./internal/manual .manual

env: [CGO_ENABLED=0]

builds:
  - &program
    id: ralph
    binary: ralph
    main: ./cmd/ralph
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X ralph/internal/version.released=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
  - <<: *program
    id: ralph-fleet
    binary: ralph-fleet
    main: ./cmd/ralph-fleet
  - <<: *program
    id: ralph-agent
    binary: ralph-agent
    main: ./cmd/ralph-agent

archives:
  - formats: [tar.gz]
    wrap_in_directory: true
    files:
      - LICENSE
      - README.md
      - CHANGELOG.md
      - docs
      - examples
      - { src: .manual/man, dst: man }
      - { src: .manual/completions, dst: completions }

nfpms:
  - formats: [deb]
    maintainer: The ralph authors
    license: MIT
    section: devel
    description: |-
      turns a plan into verified commits with a coding agent
      Each task gets a fresh agent in its own workspace. ralph runs the
      project's checks itself, and lands the work only if they pass.
    dependencies: ["git (>= 1:2.38)"]
    suggests: [tmux]
    mtime: "{{ .CommitDate }}"
    contents:
      - { src: .manual/man/man1/*, dst: /usr/share/man/man1/ }
      - { src: .manual/man/man5/*, dst: /usr/share/man/man5/ }
      - { src: .manual/completions/bash/*, dst: /usr/share/bash-completion/completions/ }
      - { src: .manual/completions/zsh/*, dst: /usr/share/zsh/vendor-completions/ }
      - { src: .manual/completions/fish/*, dst: /usr/share/fish/vendor_completions.d/ }
      - { src: docs/*.md, dst: /usr/share/doc/ralph/docs/ }
      - { src: README.md, dst: /usr/share/doc/ralph/README.md }
      - { src: LICENSE, dst: /usr/share/doc/ralph/copyright }

checksum:
  name_template: checksums.txt

snapshot:
  version_template: "{{ .Version }}-snapshot.{{ .ShortCommit }}"

# There is no public home to publish to yet.
release:
  disable: true
changelog:
  disable: true
