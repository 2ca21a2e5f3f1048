# Ships each new Agones version. docs/releasing.md says how to set it up.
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

defaults:
  run:
    shell: bash

jobs:
  release:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    permissions:
      contents: write
    env:
      REGISTRY: ${{ vars.REGISTRY }}
      CATALOG_BASE: ${{ vars.CATALOG_BASE }}
      CHART_REPOSITORY: ${{ vars.CHART_REPOSITORY }}
      VERSIONS: ${{ inputs.version || github.event.client_payload.version }}
    steps:
      - uses: actions/checkout@v5
        with:
          # The branch as it is now: a run that waited must see what the run before it committed.
          ref: ${{ github.ref }}
      - id: go
        uses: actions/setup-go@v6
        with:
          # What this compiles is published, so it needs the newest fixes, not the oldest Go that go.mod allows.
          go-version: stable
          check-latest: true
      - uses: actions/cache@v5
        with:
          path: ~/.cache/agones-olm/runtime
          key: runtime-${{ steps.go.outputs.go-version }}-${{ hashFiles('go.mod', 'cmd/**', 'pkg/**') }}

      - name: Build the tool
        run: make build

      - name: Release
        env:
          REGISTRY_USERNAME: ${{ secrets.QUAY_USERNAME }}
          REGISTRY_PASSWORD: ${{ secrets.QUAY_PASSWORD }}
          COSIGN_KEY: ${{ secrets.COSIGN_KEY }}
          COSIGN_PASSWORD: ${{ secrets.COSIGN_PASSWORD }}
        run: |
          : "${REGISTRY:?set the repository variable REGISTRY, as docs/releasing.md says}"
          bin/agones-olm release --registry="$REGISTRY" --repo="$CHART_REPOSITORY" --versions="$VERSIONS" \
            --catalog-base="$CATALOG_BASE" --pin-operands --require-public ${COSIGN_KEY:+"--sign-key=env://COSIGN_KEY"} \
            -o json >"$RUNNER_TEMP/release.json"

      # One refused version fails the job, but those that were published are still announced and committed.
      - name: Announce
        id: announce
        if: ${{ !cancelled() }}
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          cd "$(mktemp -d "$RUNNER_TEMP/assets.XXXXXX")"
          tool=("$GITHUB_WORKSPACE/bin/agones-olm" -C "$GITHUB_WORKSPACE")
          jq -r '.announce[] | "\(.version) \(.previous // "")"' "$RUNNER_TEMP/release.json" |
            while read -r version previous; do
              "${tool[@]}" export bundle-yaml --version "$version" --registry "$REGISTRY" --output "$PWD/bundle.yaml"
              "${tool[@]}" export kustomize-schema --version "$version" --output "$PWD/kustomize-schema.json"
              "${tool[@]}" diff "${previous:-$version}" "$version" -o markdown | tee -a "$GITHUB_STEP_SUMMARY" >notes.md
              release=("agones-operator-v$version" --repo "$GITHUB_REPOSITORY")

              # A published release may be immutable, so it is made together with its files. A run that died leaves a draft.
              case $(gh release view "${release[@]}" --json isDraft --jq .isDraft 2>/dev/null </dev/null) in
                false) continue ;;
                true) gh release delete "${release[@]}" --yes </dev/null ;;
              esac
              gh release create "${release[@]}" --title "Agones operator $version" --notes-file notes.md --latest=false \
                bundle.yaml kustomize-schema.json </dev/null
            done

      # This comes last because a version counts as announced once its bundle is in git.
      - name: Commit
        if: ${{ !cancelled() && steps.announce.outcome == 'success' }}
        run: |
          jq -e .catalog "$RUNNER_TEMP/release.json" >/dev/null || exit 0
          git add charts bundles catalog
          if git diff --cached --quiet; then exit 0; fi
          git config user.name "github-actions[bot]"
          git config user.email "41898282+github-actions[bot]@users.noreply.github.com"
          git commit --quiet --message "Update the catalog, with its head at $(jq -r .catalog.head "$RUNNER_TEMP/release.json")"
          git pull --quiet --rebase
          git push --quiet
