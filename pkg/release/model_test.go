package release_test

import (
	"bytes"
	"crypto/sha256"
	"io"
	"maps"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/blang/semver/v4"
	"github.com/google/go-containerregistry/pkg/crane"
	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/agones-operator/agones-olm/test/fixture"
)

// This file is a model of what a registry's users are promised. It imports nothing of the product.

// watchTags fails the test when a write would move any tag but "latest", even for a moment.
func watchTags(t *testing.T) fixture.Fault {
	var written sync.Map
	return func(_ http.ResponseWriter, request *http.Request) bool {
		tag := path.Base(request.URL.Path)
		if request.Method != http.MethodPut || !strings.HasSuffix(path.Dir(request.URL.Path), "/manifests") || !strings.HasPrefix(tag, "v") {
			return false
		}
		body, err := io.ReadAll(request.Body)
		request.Body = io.NopCloser(bytes.NewReader(body))
		if err != nil {
			return false // the writer was killed
		}
		if first, _ := written.LoadOrStore(request.URL.Path, sha256.Sum256(body)); first != sha256.Sum256(body) {
			t.Errorf("%s is written with a second image", request.URL.Path)
		}
		return false
	}
}

var (
	operatorMark = regexp.MustCompile(`(?m)^replicas: (\d+)$`)
	bundleMark   = regexp.MustCompile(`Inputs (\d+)\.`)
)

// inputsOf returns the mark that withInputs has left in a build, having checked that both images have the same.
func inputsOf(t *testing.T, namespace, build string) int {
	t.Helper()
	operator := fixture.Files(t, fixture.Pull(t, namespace+"/sample:v"+build, "amd64"))["opt/operator/values.yaml"]
	bundle := fixture.Files(t, fixture.Pull(t, namespace+"/sample-operator:v"+build, "amd64"))["manifests/sample-operator.clusterserviceversion.yaml"]

	inOperator, inBundle := operatorMark.FindStringSubmatch(operator), bundleMark.FindStringSubmatch(bundle)
	if inOperator == nil || inBundle == nil || inOperator[1] != inBundle[1] {
		t.Fatalf("%s has the inputs %q in its operator, and %q in its bundle", build, inOperator, inBundle)
	}
	mark, err := strconv.Atoi(inBundle[1])
	fixture.Must(t, err)
	return mark
}

// order is a run that was asked to build a chart from some inputs.
type order struct {
	chart string
	mark  int
}

// model follows one registry.
type model struct {
	t         *testing.T
	namespace string
	// tags are as they were first seen.
	tags map[string]string
	// installed are the builds that were ever offered, and so may run on a cluster. logged were ever in any catalog.
	installed, logged map[string]bool
	// withdrawn builds must not be offered.
	withdrawn map[string]bool
}

func newModel(t *testing.T, namespace string) *model {
	return &model{t, namespace, map[string]string{}, map[string]bool{}, map[string]bool{}, map[string]bool{}}
}

var buildInName = regexp.MustCompile(`^sample-operator[.-]v`)

func buildOf(name string) string { return buildInName.ReplaceAllString(name, "") }

func chartOf(build string) string { return strings.Split(build, "-")[0] }

// isBefore orders builds by chart, and then by the number of the rebuild.
func isBefore(a, b string) bool {
	number := func(build string) int {
		n, _ := strconv.Atoi(strings.TrimPrefix(build, chartOf(build)+"-"))
		return n
	}
	byChart := semver.MustParse(chartOf(a)).Compare(semver.MustParse(chartOf(b)))
	return byChart < 0 || byChart == 0 && number(a) < number(b)
}

func (m *model) catalog(tag string) *declcfg.DeclarativeConfig {
	files := fixture.Files(m.t, fixture.Pull(m.t, m.namespace+"/"+tag, "amd64"))
	content, err := declcfg.LoadReader(strings.NewReader(files["configs/sample-operator/catalog.yaml"]))
	fixture.Must(m.t, err)
	return content
}

// stable returns the channel that clusters follow, by build.
func (m *model) stable() map[string]declcfg.ChannelEntry {
	entries := map[string]declcfg.ChannelEntry{}
	if _, err := crane.Digest(m.namespace + "/" + latest); err != nil {
		return entries
	}
	for _, channel := range m.catalog(latest).Channels {
		for _, entry := range channel.Entries {
			if channel.Name == "stable" {
				entries[buildOf(entry.Name)] = entry
			}
		}
	}
	return entries
}

func (m *model) offered() []string { return slices.Sorted(maps.Keys(m.stable())) }

// check looks at the registry after a step. It returns the builds that have joined a catalog in that step.
func (m *model) check() (joined []string) {
	m.t.Helper()
	now := fixture.Tags(m.t, m.namespace, "sample", "sample-operator", "sample-operator-catalog")
	delete(now, latest)
	for tag, digest := range m.tags {
		if now[tag] != digest {
			m.t.Errorf("%s moved from %s to %q", tag, digest, now[tag])
		}
	}
	for tag := range now {
		if m.tags[tag] == "" && strings.HasPrefix(tag, "sample-operator-catalog:v") {
			joined = append(joined, m.checkImages(tag, now)...)
		}
	}
	m.tags = now

	stable := m.stable()
	for build := range stable {
		m.installed[build] = true
		if m.withdrawn[build] {
			m.t.Errorf("%s offers %s, which is withdrawn", m.namespace, build)
		}
	}
	for build := range m.installed {
		if end := wayUp(stable, build); slices.ContainsFunc(slices.Collect(maps.Keys(stable)), func(other string) bool { return isBefore(end, other) }) {
			m.t.Errorf("in %s, a cluster on %s is stranded on %s: %v", m.namespace, build, end, stable)
		}
	}
	return joined
}

// checkImages wants a catalog to name the very images that its builds' tags point to.
func (m *model) checkImages(catalogTag string, tags map[string]string) (joined []string) {
	for _, bundle := range m.catalog(catalogTag).Bundles {
		build := buildOf(bundle.Name)
		for _, tag := range []string{"sample:v" + build, "sample-operator:v" + build} {
			if !slices.ContainsFunc(bundle.RelatedImages, func(r declcfg.RelatedImage) bool { return strings.HasSuffix(r.Image, "@"+tags[tag]) }) {
				m.t.Errorf("%s does not name the image of %s", catalogTag, tag)
			}
		}
		if !m.logged[build] {
			m.logged[build] = true
			joined = append(joined, build)
		}
	}
	return joined
}

// checkInputs wants each build to hold the inputs of a run that was asked for its chart.
func (m *model) checkInputs(builds []string, orders []order) {
	m.t.Helper()
	for _, build := range builds {
		if made := (order{chartOf(build), inputsOf(m.t, m.namespace, build)}); !slices.Contains(orders, made) {
			m.t.Errorf("%s holds the inputs %d, and the step's runs were asked for %v", build, made.mark, orders)
		}
	}
}

// wayUp returns the build at which a cluster's upgrades end.
func wayUp(channel map[string]declcfg.ChannelEntry, from string) string {
	next := from
	for build, entry := range channel {
		inRange := entry.SkipRange != "" && semver.MustParseRange(entry.SkipRange)(semver.MustParse(chartOf(from)))
		byName := slices.ContainsFunc(append(slices.Clone(entry.Skips), entry.Replaces), func(name string) bool { return buildOf(name) == from })
		isEdge := inRange || byName
		if isEdge && isBefore(next, build) {
			next = build
		}
	}
	if next == from {
		return from
	}
	return wayUp(channel, next)
}
