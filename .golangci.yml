version: "2"
run:
  build-tags: [real, compat, pins, platforms]
  timeout: 20m
linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, intrange, misspell, nilnesserr, nolintlint, unconvert, usestdlibvars, wastedassign]
  settings:
    misspell:
      ignore-rules: [misspelt]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
