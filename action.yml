name: Release a Helm chart as an OLM operator
description: Publishes each new version of Agones, or of any Helm chart, with agones-olm. On a pull request, it shows the plan.
branding: {icon: package, color: blue}

inputs:
  registry:
    description: Where to publish, as HOST/NAMESPACE.
    required: true
  username:
    description: An account that may write to the registry.
  password:
    description: Its password or token.
  config:
    description: The name of a config in the folder config.
    default: agones
  versions:
    description: A version or a range. The default is the config's.
  test:
    description: Whether to publish only the builds and upgrades that pass "agones-olm test".
    default: "true"
  require-public:
    description: Whether to stop unless the images can be pulled without a login.
    default: ${{ github.event.repository.visibility == 'public' }}
  sign-keyless:
    description: Whether to sign with the workflow's identity, which goes into a public log. A sign-key takes its place.
    default: ${{ github.event.repository.visibility == 'public' && github.server_url == 'https://github.com' }}
  sign-key:
    description: The text of cosign.key, or a key service's URI.
  sign-key-password:
    description: The password of cosign.key.
  sign-catalog:
    description: The digest of a catalog that you published with no signature, or with another. It is signed first.
  trusted-root:
    description: The file with the trusted root of a Sigstore of your own.
  signing-config:
    description: The file that names its services.
  flags:
    description: More flags for "agones-olm release", with spaces between them.
  pages:
    description: Whether to put the status page on GitHub Pages.
    default: "false"
  token:
    description: The token that makes the releases.
    default: ${{ github.token }}

outputs:
  versions:
    description: The new versions, with spaces between them.
    value: ${{ steps.release.outputs.versions }}
  head:
    description: The catalog's newest version.
    value: ${{ steps.release.outputs.head }}
  catalog:
    description: The catalog's image, by digest.
    value: ${{ steps.release.outputs.catalog }}

runs:
  using: composite
  steps:
    - name: Download agones-olm
      id: download
      shell: bash
      env:
        GH_TOKEN: ${{ inputs.token }}
        GH_REPO: ${{ github.action_repository }}
        REF: ${{ github.action_ref }}
        BINARY: agones-olm-linux-${{ runner.arch == 'ARM64' && 'arm64' || 'amd64' }}
      run: |
        if [[ -z $REF ]]; then exit 0; fi
        tag=$(gh api --paginate "repos/$GH_REPO/tags" --jq '.[] | "\(.name) \(.commit.sha)"' |
          awk '/^v[0-9]/ && ($1 == ENVIRON["REF"] || $2 == ENVIRON["REF"]) { print $1 }' | tail -n 1)
        if [[ -z $tag || $(gh release view "$tag" --json assets --jq '.assets[].name') != *"$BINARY"* ]]; then exit 0; fi

        cd "$(mktemp -d "$RUNNER_TEMP/bin.XXXXXX")"
        gh release download "$tag" --pattern "$BINARY" --pattern SHA256SUMS
        sha256sum --check --ignore-missing SHA256SUMS
        install "$BINARY" agones-olm
        echo "$PWD" >>"$GITHUB_PATH"
        echo "tag=$tag" >>"$GITHUB_OUTPUT"

    - if: ${{ steps.download.outputs.tag == '' }}
      uses: actions/setup-go@v6
      with:
        # What this compiles is published, so it needs the newest fixes, not the oldest Go that go.mod allows.
        go-version: stable
        check-latest: true
    - name: Build agones-olm
      if: ${{ steps.download.outputs.tag == '' }}
      shell: bash
      run: |
        make -C "$GITHUB_ACTION_PATH" build
        echo "$GITHUB_ACTION_PATH/bin" >>"$GITHUB_PATH"

    - if: ${{ contains(inputs.sign-key, '://') }}
      uses: sigstore/cosign-installer@v4.0.0

    - name: Release
      id: release
      shell: bash
      env:
        IS_PLAN: ${{ startsWith(github.event_name, 'pull_request') }}
        REGISTRY: ${{ inputs.registry }}
        REGISTRY_USERNAME: ${{ inputs.password && inputs.username }}
        REGISTRY_PASSWORD: ${{ inputs.password }}
        CONFIG: ${{ inputs.config }}
        VERSIONS: ${{ inputs.versions }}
        TEST: ${{ inputs.test }}
        REQUIRE_PUBLIC: ${{ inputs.require-public }}
        SIGN_KEYLESS: ${{ inputs.sign-keyless }}
        SIGN_KEY: ${{ inputs.sign-key }}
        COSIGN_PASSWORD: ${{ inputs.sign-key-password }}
        SIGN_CATALOG: ${{ inputs.sign-catalog }}
        TRUSTED_ROOT: ${{ inputs.trusted-root }}
        SIGNING_CONFIG: ${{ inputs.signing-config }}
        FLAGS: ${{ inputs.flags }}
      run: |
        read -ra flags <<<"${FLAGS//$'\n'/ }"
        target=(--config="$CONFIG" --registry="$REGISTRY")
        flags+=(--versions="$VERSIONS" --announce="$RUNNER_TEMP/announce")
        if [[ $IS_PLAN == true ]]; then exec agones-olm release "${target[@]}" "${flags[@]}" --plan; fi

        case $SIGN_KEY in
          "") target+=(--sign-keyless="$SIGN_KEYLESS" ${TRUSTED_ROOT:+"--trusted-root=$TRUSTED_ROOT"} ${SIGNING_CONFIG:+"--signing-config=$SIGNING_CONFIG"}) ;;
          *://*) target+=(--sign-key="$SIGN_KEY") ;;
          *) target+=(--sign-key=env://SIGN_KEY) ;;
        esac
        if [[ -n $SIGN_CATALOG ]]; then agones-olm sign "${target[@]}" -- "$SIGN_CATALOG"; fi
        agones-olm release "${target[@]}" --test="$TEST" --require-public="$REQUIRE_PUBLIC" "${flags[@]}"

    # One refused version fails the job, but those that were published are still announced and committed.
    - name: Announce
      id: announce
      if: ${{ !cancelled() && steps.release.outputs.head != '' }}
      shell: bash
      env:
        GH_TOKEN: ${{ inputs.token }}
        GH_REPO: ${{ github.repository }}
        PACKAGE: ${{ steps.release.outputs.package }}
        VERSIONS: ${{ steps.release.outputs.versions }}
      run: |
        for version in $VERSIONS; do
          cd "$RUNNER_TEMP/announce/$version"
          tag=$PACKAGE-v$version
          # A published release may be immutable, so it is made together with its files. A run that died leaves a draft.
          case $(gh release view "$tag" --json isDraft --jq .isDraft 2>/dev/null) in
            false) continue ;;
            true) gh release delete "$tag" --yes ;;
          esac
          gh release create "$tag" --title "$PACKAGE $version" --notes-file notes.md --latest=false bundle.yaml kustomize-schema.json
        done

    # This comes after that, because a version counts as announced once its bundle is in git.
    - name: Commit
      if: ${{ !cancelled() && steps.announce.outcome == 'success' }}
      shell: bash
      env:
        HEAD: ${{ steps.release.outputs.head }}
      run: |
        git add charts bundles catalog
        if git diff --cached --quiet; then exit 0; fi
        git config user.name "github-actions[bot]"
        git config user.email "41898282+github-actions[bot]@users.noreply.github.com"
        git commit --quiet --message "Update the catalog, with its head at $HEAD"
        git pull --quiet --rebase
        git push --quiet

    - name: Write the status page
      id: page
      if: ${{ !cancelled() && inputs.pages == 'true' && steps.release.outputs.head != '' }}
      shell: bash
      env:
        REGISTRY: ${{ inputs.registry }}
        REGISTRY_USERNAME: ${{ inputs.password && inputs.username }}
        REGISTRY_PASSWORD: ${{ inputs.password }}
        CONFIG: ${{ inputs.config }}
      run: |
        mkdir -p "$RUNNER_TEMP/page"
        agones-olm status --config="$CONFIG" --registry="$REGISTRY" -o html >"$RUNNER_TEMP/page/index.html"
    - if: ${{ !cancelled() && steps.page.outcome == 'success' }}
      uses: actions/upload-pages-artifact@v4
      with:
        path: ${{ runner.temp }}/page
    - if: ${{ !cancelled() && steps.page.outcome == 'success' }}
      uses: actions/deploy-pages@v4
