name: Binaries

on:
  push:
    tags: ["v[0-9]*"]

permissions: {}

jobs:
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    permissions:
      contents: write
      packages: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          # What this compiles is published, so it needs the newest fixes, not the oldest Go that go.mod allows.
          go-version: stable
          check-latest: true
      - run: make test
      - name: Build
        env:
          VERSION: ${{ github.ref_name }}
        run: make dist
      - name: Attach to a release
        env:
          GH_TOKEN: ${{ github.token }}
          VERSION: ${{ github.ref_name }}
        run: gh release create "$VERSION" --verify-tag --generate-notes --title "agones-olm $VERSION" bin/agones-olm-* bin/SHA256SUMS
      - name: Publish the image
        env:
          REGISTRY_USERNAME: ${{ github.actor }}
          REGISTRY_PASSWORD: ${{ github.token }}
          REPOSITORY: ghcr.io/${{ github.repository }}
          VERSION: ${{ github.ref_name }}
        # A GitLab job needs a shell and git.
        run: go run ./cmd/toolimage buildpack-deps:stable-scm "${REPOSITORY,,}" "$VERSION"
