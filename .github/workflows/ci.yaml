name: CI

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        command: [.ci/run, make tools e2e]
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # the tests build the last release
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: mamba-org/setup-micromamba@v3
      - uses: actions/cache@v5
        with:
          path: ~/.cache/agones-olm
          key: tools-${{ hashFiles('test/tools/install', 'test/data/download/pins.yaml', 'go.mod') }}
      - name: Allow the network namespaces that the tests make
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - name: Run the checks
        run: ${{ matrix.command }}
