package kube

import (
	"encoding/json"
	"testing"

	release "helm.sh/helm/v4/pkg/release/v1"
)

func TestRevisionDeploys(t *testing.T) {
	var stored release.Release
	const text = `{"info": {"status": "deployed"}, "chart": {"metadata": {}, "values": {"a": {"port": 7000, "list": [1]}, "b": "default"}},
		"config": {"a": {"list": [2]}, "operator": {"managedBy": "us"}}}`
	if err := json.Unmarshal([]byte(text), &stored); err != nil {
		t.Fatal(err)
	}
	r := revisionOf(&stored)

	for text, want := range map[string]bool{
		`{"a": {"list": [2]}}`:               true,
		`{"a": {"list": [2], "port": 7000}}`: true,
		`{"a": {"list": [2], "port": 7001}}`: false,
		`{"a": {"list": [2]}, "b": null}`:    false,
		`{}`:                                 false,
	} {
		var spec ExactValues
		if err := json.Unmarshal([]byte(text), &spec); err != nil {
			t.Fatal(err)
		}
		if got := r.Deploys(spec.Values); got != want {
			t.Errorf("%s: got %t", text, got)
		}
	}

	stored.Info.Status = "pending-upgrade"
	if revisionOf(&stored).Deploys(stored.Config) {
		t.Error("a revision that is under way counts as deployed")
	}
}
