package kube

import (
	"encoding/json"
	"testing"
)

func TestRevisionDeploys(t *testing.T) {
	var r Revision
	const stored = `{"info": {"status": "deployed"}, "chart": {"values": {"a": {"port": 7000, "list": [1]}, "b": "default"}},
		"config": {"a": {"list": [2]}, "operator": {"managedBy": "us"}}}`
	if err := json.Unmarshal([]byte(stored), &r); err != nil {
		t.Fatal(err)
	}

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

	r.Info.Status = "pending-upgrade"
	if r.Deploys(r.Config.Values) {
		t.Error("a revision that is under way counts as deployed")
	}
}
