package install

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agones-operator/agones-olm/pkg/version"
)

var (
	installed = version.Version{Major: 1}
	newer     = version.Version{Major: 1, Minor: 1}
)

// withOwnImage is an install that runs the user's image.
func withOwnImage() installation {
	settings := Settings{
		Channel: "stable",
		Options: Options{Image: "example.com/own:v1.0.0", Global: new(true)},
	}
	return installation{
		Method:    Manifests,
		Recorded:  true,
		Earlier:   record{Version: installed, Settings: settings},
		Installed: &installed,
	}
}

func TestAnEmptyRequestRepeatsTheEarlierInstall(t *testing.T) {
	state := withOwnImage()

	r, err := continueFrom(state, Request{})
	if err != nil {
		t.Fatal(err)
	}
	if r.Method != Manifests || *r.Version != installed {
		t.Errorf("got %s via %s", r.Version, r.Method)
	}
	if diff := cmp.Diff(state.Earlier.Settings, r.Settings); diff != "" {
		t.Errorf("settings (-want +got):\n%s", diff)
	}
}

func TestAnUpgradeDoesNotKeepAnImageOfTheOldChart(t *testing.T) {
	_, err := continueFrom(withOwnImage(), Request{Version: &newer})
	if err == nil || !strings.Contains(err.Error(), "holds the chart of 1.0.0") {
		t.Errorf("got %v", err)
	}

	r, err := continueFrom(withOwnImage(), Request{Version: &newer, ResetOptions: true})
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(Settings{Channel: "stable"}, r.Settings); diff != "" {
		t.Errorf("settings after --reset-options (-want +got):\n%s", diff)
	}
}
