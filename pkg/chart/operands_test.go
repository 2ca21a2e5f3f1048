package chart

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/version"
	"github.com/agones-operator/agones-olm/test/fixture"
)

const withImages = `apiVersion: v1
kind: Pod
metadata: {name: busybox}
spec:
  containers:
    - name: busybox
      image: busybox
      args: [--taint=example.com/gpu:NoSchedule, --helper=tools/helper:stable, "https://example.com/a:1", "allow 10.0.0.0/8:443"]
      env:
        - name: WORKERS
          value: "1=example.com/worker:1,2=example.com/worker:2"
---
apiVersion: v1
kind: ConfigMap
metadata: {name: site}
data:
  image: logo.png
  site.yaml: |
    image: busybox
    agent:
      image: tools/agent:edge
    note: see example.com/app/main.go:12 and/or:this
`

func TestImagesAreFoundAndPinnedWhereverTheyAre(t *testing.T) {
	cfg := &config.Config{Kubernetes: []config.Kubernetes{{Max: version.Line{Major: 1, Minor: 34}}}}
	v := version.Version{Major: 1}
	upstream := map[string][]byte{"Chart.yaml": []byte("{apiVersion: v2, name: c, version: 1.0.0}"), "templates/all.yaml": []byte(withImages)}
	adapted, err := Adapt(upstream, v, cfg)
	fixture.Must(t, err)
	analysis, err := Analyze(adapted, v, cfg)
	fixture.Must(t, err)

	want := []string{"docker.io/library/busybox:latest", "example.com/worker:1", "example.com/worker:2", "tools/agent:edge", "tools/helper:stable"}
	if diff := cmp.Diff(want, analysis.Images()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}

	pins := map[string]string{}
	for _, image := range want {
		pins[image] = "PINNED"
	}
	pinned, err := Pin(adapted, pins)
	fixture.Must(t, err)
	probe, err := NewProbe(pinned, v, cfg)
	fixture.Must(t, err)
	documents, err := probe.Documents(config.Profile{})
	fixture.Must(t, err)

	text := string(documents[0].JSON) + string(documents[1].JSON)
	if strings.Count(text, "PINNED") != len(want) || strings.Count(text, "busybox") != 3 || !strings.Contains(text, `"image":"logo.png"`) {
		t.Errorf("pinned: %s", text)
	}
}
