package install_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/install"
	"github.com/agones-operator/agones-olm/pkg/kube"
)

const (
	turnOff    = `patch {"spec":{"agones":{"crds":{"cleanupOnDelete":false}}}}`
	safeDelete = "delete, armed: false"
)

// uninstall returns what was done to the resource.
func uninstall(t *testing.T, state release, timeout time.Duration, adjust func(*install.Removal)) ([]string, error) {
	t.Helper()
	cfg, err := config.Load(t.TempDir(), "agones")
	if err != nil {
		t.Fatal(err)
	}
	removal := install.Removal{Config: cfg, Say: func(string) {}}
	if adjust != nil {
		adjust(&removal)
	}

	server := &apiServer{release: state}
	cluster, err := kube.Connect(server.start(t), timeout, func(string) {})
	if err != nil {
		t.Fatal(err)
	}
	_, err = install.Uninstall(t.Context(), cluster, removal)

	server.mu.Lock()
	defer server.mu.Unlock()
	return server.writes, err
}

func TestUninstallDeletesOnlyADisarmedRelease(t *testing.T) {
	confirmLoss := func(r *install.Removal) {
		r.Confirm = func(string) error { return nil }
	}

	for name, c := range map[string]struct {
		state  release
		adjust func(*install.Removal)
		want   []string
	}{
		"the hook is off": {
			want: []string{safeDelete},
		},
		"the hook is armed": {
			state: release{specArms: true, revisionArmed: true},
			want:  []string{turnOff, safeDelete},
		},
		"the spec is about to arm it": {
			state: release{specArms: true},
			want:  []string{turnOff, safeDelete},
		},
		"the operator is still applying the spec that arms it": {
			state: release{specArms: true, lag: 3},
			want:  []string{turnOff, safeDelete},
		},
		"the operator has not observed the spec that turns it off": {
			state: release{reportsReady: true, lag: 3},
			want:  []string{safeDelete},
		},
		"the first revision is about to arm it": {
			state: release{specArms: true, installing: true, lag: 3},
			want:  []string{turnOff, safeDelete},
		},
		"the loss is confirmed": {
			state:  release{specArms: true, revisionArmed: true},
			adjust: confirmLoss,
			want:   []string{"delete, armed: true"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			writes, err := uninstall(t, c.state, time.Minute, c.adjust)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(c.want, writes); diff != "" {
				t.Errorf("writes (-want +got):\n%s", diff)
			}
		})
	}
}

func TestUninstallStopsAtAHookThatStaysArmed(t *testing.T) {
	forgetTheSwitch := func(r *install.Removal) { r.Config.Install.DeleteHook = "" }

	for name, c := range map[string]struct {
		state   release
		adjust  func(*install.Removal)
		want    []string
		wantErr string
	}{
		"the operator does not apply the change": {
			state:   release{specArms: true, revisionArmed: true, operatorStuck: true},
			want:    []string{turnOff},
			wantErr: "the operator has not applied agones.crds.cleanupOnDelete: false",
		},
		"the spec is off, and Helm's record is not": {
			state:   release{revisionArmed: true, operatorStuck: true},
			wantErr: "the operator has not applied agones.crds.cleanupOnDelete: false",
		},
		"the deletion has begun": {
			state:   release{specArms: true, revisionArmed: true, beingDeleted: true},
			wantErr: "agones is being deleted already, with the hook armed",
		},
		"the config names no switch": {
			state:   release{revisionArmed: true},
			adjust:  forgetTheSwitch,
			wantErr: "the config has no install.deleteHook",
		},
	} {
		t.Run(name, func(t *testing.T) {
			// None of these states ever changes, so there is no use in waiting.
			writes, err := uninstall(t, c.state, time.Nanosecond, c.adjust)
			if err == nil || !strings.Contains(err.Error(), c.wantErr) {
				t.Errorf("got error %v, want %q", err, c.wantErr)
			}
			if diff := cmp.Diff(c.want, writes); diff != "" {
				t.Errorf("writes (-want +got):\n%s", diff)
			}
		})
	}
}
