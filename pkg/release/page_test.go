package release_test

import (
	"fmt"
	"testing"

	"github.com/google/go-containerregistry/pkg/crane"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/release"
	"github.com/agones-operator/agones-olm/pkg/version"
	"github.com/agones-operator/agones-olm/test/fixture"
)

func TestThePageFollowsEachBuildsChannel(t *testing.T) {
	w := newWorld(t)
	w.release("1.0.0 || 1.1.0")
	w.options.Channel = "fast"
	w.release("1.1.1 || 1.2.0")

	status, err := w.project().Status(t.Context(), release.StatusRequest{Registry: w.options.Registry, Repo: w.options.Repo})
	fixture.Must(t, err)
	status.Builds[1].Tested = &catalog.Tested{Kubernetes: "v1.34.3", From: []version.Version{status.Builds[0].Version}}
	fixture.Must(t, crane.Delete(w.ref("sample@"+w.tags()["sample:v1.0.0"])))
	shown, err := w.project().Page(t.Context(), status, w.options.Registry)
	fixture.Must(t, err)

	var hops []string
	for _, b := range shown.Builds {
		if hop := b.Next; hop != nil {
			hops = append(hops, fmt.Sprintf("%s to %s in %s, known: %t", b.Version, hop.To, hop.Channel, hop.Problem == ""))
		}
	}
	equal(t, "head", shown.Head.String(), "1.1.0")
	equal(t, "hops", hops, []string{"1.0.0 to 1.1.0 in stable, known: false", "1.1.1 to 1.2.0 in fast, known: true"})
	equal(t, "tests", []string{shown.Builds[0].Test, shown.Builds[1].Test},
		[]string{"Not tested before its release", "Passed on Kubernetes v1.34.3, with no pod run, and so did the upgrade from 1.0.0"})
}
