package release_test

import (
	"context"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/release"
	"github.com/agones-operator/agones-olm/pkg/version"
	"github.com/agones-operator/agones-olm/test/fixture"
)

// shared is the world's catalog, for the commands that need no project.
func (w *world) shared() *release.Catalog {
	address, err := registry.ParseAddress(w.options.Registry + "/" + latest)
	fixture.Must(w.t, err)
	return &release.Catalog{Address: address, Registry: w.project().Registry, Progress: w}
}

func (w *world) editOptions() release.EditOptions {
	return release.EditOptions{Target: w.options.Target, ImageOptions: w.options.ImageOptions}
}

func (w *world) tryAdd(ctx context.Context, b fixture.Bundle) (*release.Editing, error) {
	return w.shared().Add(ctx, release.AddRequest{Bundles: []release.BundleSource{{Folder: b.Folder(w.t)}}}, w.editOptions())
}

func (w *world) add(b fixture.Bundle) *release.Editing {
	w.t.Helper()
	done, err := w.tryAdd(w.t.Context(), b)
	fixture.Must(w.t, err)
	return done
}

// offers lists the bundles of a catalog that verifies.
func (w *world) offers() string {
	w.t.Helper()
	_, err := w.shared().Verify(w.t.Context(), nil, false)
	fixture.Must(w.t, err)
	contents, err := w.shared().Status(w.t.Context(), nil)
	fixture.Must(w.t, err)

	var names []string
	for _, b := range contents.Bundles {
		if b.Withdrawn == "" {
			names = append(names, b.Name)
		}
	}
	return strings.Join(names, " ")
}

const beforeLogTag = `^PUT .*-catalog/manifests/log_`

func TestChangesThatCrossInASharedCatalogAllLast(t *testing.T) {
	const widgets = "widgets.v1.0.0 widgets.v1.1.0"
	for name, c := range map[string]struct {
		rival func(*world)
		want  string
	}{
		"the same bundle": {func(w *world) { w.add(fixture.Bundle{Version: "1.2.0"}) }, "sample-operator.v1.0.0 " + widgets + " widgets.v1.2.0"},
		"a later bundle":  {func(w *world) { w.add(fixture.Bundle{Version: "1.3.0"}) }, "sample-operator.v1.0.0 " + widgets + " widgets.v1.2.0 widgets.v1.3.0"},
		"a release":       {func(w *world) { w.release("1.1.0") }, "sample-operator.v1.0.0 sample-operator.v1.1.0 " + widgets + " widgets.v1.2.0"},
		"a withdrawal": {func(w *world) {
			_, err := w.shared().Withdraw(w.t.Context(), []string{"widgets.v1.1.0"}, catalog.WithdrawRequest{Reason: "Faulty."}, w.editOptions())
			fixture.Must(w.t, err)
		}, "sample-operator.v1.0.0 widgets.v1.0.0 widgets.v1.2.0"},
	} {
		for _, moment := range []string{beforeLogTag, beforeLatest} {
			t.Run(name+" "+moment, func(t *testing.T) {
				w := newWorld(t)
				first := w.release("1.0.0").Catalog.Permanent
				w.add(fixture.Bundle{Version: "1.0.0"})
				w.add(fixture.Bundle{Version: "1.1.0"})

				w.at(moment, func() { c.rival(w.rival("")) })
				equal(t, "action", w.add(fixture.Bundle{Version: "1.2.0"}).Bundles[0].Action, release.Added)
				equal(t, "bundles", w.offers(), c.want)

				w.pointLatestAt(first)
				w.release("1.0.0")
				equal(t, "bundles after a moved latest", w.offers(), c.want)
			})
		}
	}
}

func TestReleaseThatCrossesAnAddLasts(t *testing.T) {
	w := newWorld(t)
	w.release("1.0.0")
	w.at(beforePermanentTag, func() { w.rival("").add(fixture.Bundle{Version: "1.0.0"}) })
	equal(t, "published", publishedIn(w.release("1.1.0")), "1.1.0")
	equal(t, "bundles", w.offers(), "sample-operator.v1.0.0 sample-operator.v1.1.0 widgets.v1.0.0")
}

func TestOnlyOneOfTwoBundlesGetsAName(t *testing.T) {
	w := newWorld(t)
	var theirs string
	w.at(beforeLogTag, func() {
		theirs = w.rival("").add(fixture.Bundle{Version: "1.0.0", Image: "registry.invalid/other:1"}).Bundles[0].Image
	})

	_, err := w.tryAdd(t.Context(), fixture.Bundle{Version: "1.0.0"})
	expectError(t, err, "with other content")
	equal(t, "bundles", w.offers(), "widgets.v1.0.0")
	equal(t, "the version's tag", fixture.Tags(t, w.options.Registry, "widgets-bundle")["widgets-bundle:v1.0.0"], imageref.Digest(theirs))
}

func TestKilledAddIsFinishedByTheNext(t *testing.T) {
	for _, moment := range []string{`^PUT .*-bundle/manifests/v`, beforeCatalog, beforeLogTag, beforeLatest} {
		t.Run(moment, func(t *testing.T) {
			w := newSigningWorld(t)
			w.add(fixture.Bundle{Version: "1.0.0"})
			w.interrupt(moment, func(ctx context.Context) error {
				_, err := w.tryAdd(ctx, fixture.Bundle{Version: "1.1.0"})
				return err
			})
			w.add(fixture.Bundle{Version: "1.1.0"})
			equal(t, "bundles", w.offers(), "widgets.v1.0.0 widgets.v1.1.0")
		})
	}
}

func TestAddCreatesItsRepositoriesOnQuay(t *testing.T) {
	w := newWorld(t)
	w.withRobot()
	w.add(fixture.Bundle{Version: "1.0.0"})
	equal(t, "bundles", w.offers(), "widgets.v1.0.0")
}

func TestPromotionAndReleaseThatCrossBothLast(t *testing.T) {
	w := newWorld(t)
	w.release("1.0.0")
	w.options.Channel = "candidate"
	w.release("1.1.0")
	w.at(beforePermanentTag, func() {
		_, err := w.rival("").project().Promote(t.Context(), version.Version{Major: 1, Minor: 1}, "stable", w.options.RuleOptions, w.options.Target)
		fixture.Must(t, err)
	})

	w.release("1.2.0")
	equal(t, "channels", w.channels(), map[string]string{"stable": "1.0.0 1.1.0", "stable-v1.0": "1.0.0", "stable-v1.1": "1.1.0", "candidate": "1.0.0 1.1.0 1.2.0"})
	equal(t, "parents", len(w.parents()), 2)
	w.verifies()
}
