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
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      # The real charts and the published bundles are other people's work, and are not in this repository.
      - name: Fetch the test data
        if: vars.TEST_DATA_REPOSITORY != ''
        uses: actions/checkout@v5
        with:
          repository: ${{ vars.TEST_DATA_REPOSITORY }}
          path: .test-data
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: mamba-org/setup-micromamba@v2
      - uses: actions/cache@v4
        with:
          path: ~/.cache/agones-olm
          key: tools-${{ hashFiles('test/tools/install', 'pkg/operator/runtime/*', 'go.mod') }}
      - name: Allow the network namespaces that the tests make
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - name: Run the checks
        env:
          AGONES_OLM_SHARED: ${{ github.workspace }}/.test-data
        run: |
          if [[ -d $AGONES_OLM_SHARED ]]; then
            .ci/run
          else
            echo "::warning::TEST_DATA_REPOSITORY is not set, so nothing ran on the real charts"
            .ci/run quick
          fi
