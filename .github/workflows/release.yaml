# Ships each new Agones version. docs/ci.md says how to set it up.
name: Release

on:
  schedule:
    - cron: "23 */6 * * *"
  repository_dispatch:
    types: [agones-release]
  workflow_dispatch:
    inputs:
      version:
        description: Agones version or range. Empty means every new version.
        type: string

permissions: {}

concurrency:
  group: release
  cancel-in-progress: false

jobs:
  release:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    permissions:
      contents: write
      id-token: write
    steps:
      - uses: actions/checkout@v5
        with:
          # The branch as it is now: a run that waited must see what the run before it committed.
          ref: ${{ github.ref }}
      - uses: ./
        with:
          registry: ${{ vars.REGISTRY }}
          username: ${{ secrets.QUAY_USERNAME }}
          password: ${{ secrets.QUAY_PASSWORD }}
          versions: ${{ inputs.version || github.event.client_payload.version }}
          require-public: true
          sign-key: ${{ secrets.COSIGN_KEY }}
          sign-key-password: ${{ secrets.COSIGN_PASSWORD }}
          flags: --repo=${{ vars.CHART_REPOSITORY }} --catalog-base=${{ vars.CATALOG_BASE }}
