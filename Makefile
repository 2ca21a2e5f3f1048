# Every target builds with the same flags as the operator's controller, so nothing is compiled twice.
export CGO_ENABLED := 0
export GOFLAGS := $(sort $(GOFLAGS) -trimpath -gcflags=all=-dwarf=false -gcflags=k8s.io/api/...=-l -ldflags=-w)
# With no debugging data and fewer collections, the compiler needs a third less time.
export GOGC ?= 400
# Where nothing but the compiler runs, it need not collect at all below a gibibyte.
COMPILE := GOGC=off GOMEMLIMIT=$(or $(GOMEMLIMIT),1GiB) go

TOOL := bin/agones-olm
# Programs that the tests on real parts need; "make tools" installs them.
TOOLS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/agones-olm/tools
WITH_TOOLS := PATH="$(TOOLS)/bin:$$PATH"
# The test cache cannot see that a program or a chart has changed. One package works while the other waits.
# The tests of races, kills and what a run publishes. The build tag gives each a docker-registry.
HISTORY_TESTS := Outlasts|Fork|Merge|InTheLog|IdleRun|AfterAKill|KilledRe|LosesItsNumber|AskedFor|Unasked|OneRunWrites|TwoRuns|CatalogBase|HandEdits|DoesNotRender|DryRunIs
REAL := $(WITH_TOOLS) go test -vet=off -tags real -count=1 -p 2
# Where "make release" keeps Agones's charts, bundles and catalog.
DIR ?= .

.PHONY: help build install demo test compat pins release golden lint tools testdata real e2e e2e-short e2e-all platforms verdicts charts-all peers-all bench dist

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / {printf "  %-10s %s\n", $$1, $$2}' $(MAKEFILE_LIST)

build: ## Build bin/agones-olm
	$(COMPILE) build -o $(TOOL) ./cmd/agones-olm

install: ## Put agones-olm in Go's bin folder
	$(COMPILE) install ./cmd/agones-olm

demo: build ## Release the sample chart to dist/
	unset GOGC; $(TOOL) --config sample release

# "make lint" runs vet, which would otherwise type-check every dependency again here.
test: ## Run the tests that need only Go
	go test -vet=off ./...

# The test cache cannot see the source that these tests compile themselves.
compat: ## Check that nothing a release offered is broken
	go test -vet=off -tags compat -count=1 -timeout 20m ./test/compat

pins: ## Record what the commit or tag RELEASE offers, for "make compat"
	go test -vet=off -tags compat,pins -count=1 -timeout 20m -run TestPin ./test/compat -release "$(RELEASE)"

release: build ## Release Agones: to dist/, or with REGISTRY=HOST/NAMESPACE to a registry; more flags in FLAGS
	unset GOGC; $(TOOL) -C "$(DIR)" release $(if $(REGISTRY),--registry "$(REGISTRY)") $(FLAGS)

golden: ## Rewrite the generated files: the sample, the config's schema, what the embedded programs link and the reference pages
	UPDATE_GOLDEN=1 go test -count=1 ./config ./pkg/config ./pkg/gobuild
	$(RM) -r charts/sample
	go run ./cmd/agones-olm --config sample vendor
	go run ./cmd/agones-olm --config sample generate
	UPDATE_GOLDEN=1 go test -count=1 ./pkg/cli ./pkg/lint

tools: ## Install the programs for lint, real, e2e and bench
	test/tools/install "$(TOOLS)"

testdata: ## Download the public charts and bundles, unless AGONES_OLM_SHARED or ../shared has them
	go run ./test/data/download

# golangci-lint's cache holds the paths of the checkout that filled it, so each checkout needs its own.
lint: export GOLANGCI_LINT_CACHE ?= $(TOOLS)/lint$(CURDIR)
lint: ## Run go vet, golangci-lint, test/style and actionlint
	go vet -tags real,compat,pins,platforms ./...
	$(WITH_TOOLS) golangci-lint run
	go run ./test/style .
	$(WITH_TOOLS) actionlint

real: testdata ## Test on the real charts, against real operator-sdk, opm, skopeo and a registry
	$(REAL) -timeout 20m $$(go list -tags real ./test/... | grep -v -e /test/e2e -e /test/bench)
	$(REAL) -timeout 20m -run 'Mirror|Promotion|Repositor' ./pkg/release ./pkg/cli
	$(REAL) -timeout 20m -run '$(HISTORY_TESTS)' ./pkg/release

e2e: testdata ## Test the operator on a real control plane and real OLM
	$(REAL) -timeout 30m ./test/e2e/...

e2e-short: testdata ## The same without the long tests
	$(REAL) -timeout 30m -short ./test/e2e/...

e2e-all: testdata ## Install and settle every Agones version
	AGONES_OLM_E2E_VERSIONS=all $(REAL) -timeout 90m -run TestEveryVersion ./test/e2e

platforms: testdata ## Install under OLM 0.28 and OLM v1, which this compiles first
	test/tools/install-platforms "$(TOOLS)"
	AGONES_OLM_E2E_PLATFORMS="$(TOOLS)/platforms" $(REAL) -tags real,platforms -timeout 40m ./test/e2e/platforms

verdicts: testdata ## Compare "validate" with real OLM on 300 changed bundles, and on every named case
	$(REAL) -timeout 60m -v ./test/e2e/verdicts -changes 300 -all

charts-all: testdata ## Take all six public charts from "init --chart" onto a control plane, and render every chart on an earlier operator's state
	$(REAL) -timeout 30m ./test/differential -all
	AGONES_OLM_E2E_CHARTS=all $(REAL) -timeout 30m -run 'Chart' ./test/e2e/charts ./test/e2e/trial

peers-all: testdata ## Run operator-sdk and scorecard on every Agones bundle
	AGONES_OLM_PEER_VERSIONS=all $(REAL) -timeout 30m -run TestReleaseOfEveryChart ./test/release

bench: testdata ## Time a release beside today's tools
	unset GOGC; $(REAL) -timeout 90m -v ./test/bench

HOSTS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
# The architectures for which those binaries carry the operator's controller and the catalog's server.
PREBUILT ?= amd64 arm64

dist: ## Build the tool's own binaries into bin/; VERSION names them
	$(RM) -r pkg/gobuild/prebuilt
	go run ./cmd/prebuild $(PREBUILT)
	for platform in $(HOSTS); do \
		GOOS=$${platform%/*} GOARCH=$${platform#*/} go build -tags prebuilt -o "bin/agones-olm-$${platform%/*}-$${platform#*/}" \
			-ldflags "-s -w -X $$(go list -m)/pkg/cli.releaseVersion=$$VERSION" ./cmd/agones-olm || exit; \
	done
	cd bin && sha256sum agones-olm-* > SHA256SUMS
