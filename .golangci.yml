version: "2"

run:
  tests: true
  build-tags: [former]

linters:
  default: standard
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - durationcheck
    - errorlint
    - makezero
    - misspell
    - nilnesserr
    - nolintlint
    - unconvert
    - wastedassign
  settings:
    misspell:
      # Indonesian, in the console.
      ignore-rules: [variabel]
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    rules:
      # testkit.Read closes every body, which the linter cannot see.
      - path: internal/(e2e|dev/testkit)/
        linters: [bodyclose]

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
