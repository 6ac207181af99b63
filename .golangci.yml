version: "2"

run:
  build-tags: [hadoop]

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - asciicheck
    - bidichk
    - copyloopvar
    - dupl
    - durationcheck
    - errorlint
    - exptostd
    - funlen
    - gocheckcompilerdirectives
    - gocognit
    - gocritic
    - intrange
    - makezero
    - mirror
    - modernize
    - nakedret
    - nilerr
    - nilnesserr
    - nolintlint
    - predeclared
    - reassign
    - revive
    - thelper
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    funlen:
      lines: 80
      statements: 50
    gocognit:
      min-complexity: 30
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    rules:
      # What writes a file checks its Close. A deferred call is clean-up, after a read or a failure.
      - linters: [errcheck]
        source: '^\s*defer '
      # S2 is what --spill-compress offers by name, and its successor is another module.
      - linters: [staticcheck]
        text: S2 is superseded

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/millrace/millrace]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
