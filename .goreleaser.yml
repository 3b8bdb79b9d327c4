version: 2
project_name: ecsmap

before:
  hooks:
    - go run ./tools/manual .build

builds:
  - env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags:
      - -s -w -X github.com/ecsmap/ecsmap/internal/cli.release={{ .Version }}
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - LICENSE
      - README.md
      - docs/**/*
      - docs/*.md
      - { src: .build/completions/*, dst: completions, strip_parent: true }
      - { src: .build/ecsmap.1.gz, dst: man, strip_parent: true }

nfpms:
  - formats: [deb, rpm]
    homepage: https://github.com/ecsmap/ecsmap
    maintainer: The ecsmap authors
    description: Terminal explorer for AWS ECS and its load balancers that names the root cause
    license: MIT
    section: admin
    contents:
      - { src: .build/ecsmap.1.gz, dst: /usr/share/man/man1/ecsmap.1.gz }
      - { src: .build/completions/ecsmap.bash, dst: /usr/share/bash-completion/completions/ecsmap }
      - { src: .build/completions/ecsmap.fish, dst: /usr/share/fish/vendor_completions.d/ecsmap.fish }
      - { src: .build/completions/_ecsmap, dst: /usr/share/zsh/vendor-completions/_ecsmap, packager: deb }
      - { src: .build/completions/_ecsmap, dst: /usr/share/zsh/site-functions/_ecsmap, packager: rpm }
      - { src: LICENSE, dst: /usr/share/doc/ecsmap/copyright, packager: deb }
      - { src: LICENSE, dst: /usr/share/licenses/ecsmap/LICENSE, packager: rpm }

checksum:
  name_template: checksums.txt

release:
  github:
    owner: ecsmap
    name: ecsmap
