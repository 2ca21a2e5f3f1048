//go:build compat

package compat

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/agones-operator/agones-olm/test/fixture"
)

// outputFacts gathers the fields that "-o json" prints, in runs that between them fill every list and optional field.
func outputFacts(t *testing.T, program string) facts {
	p := sampleProject(t, program)
	var found facts
	observe := func(status int, command string, args ...string) {
		t.Helper()
		printed := p.run(t, status, append([]string{command, "-o", "json"}, args...)...)
		found = append(found, jsonFacts(t, command, printed)...)
	}

	// 0.9.0 is too old to bundle, and 1.2.0 waits for 1.1.
	observe(0, "release", "--registry", namespace, "--versions", "0.9.0 || 1.0.0 || 1.2.0")
	observe(0, "release", "--registry", namespace)
	observe(0, "release") // to a layout
	observe(0, "vendor")
	observe(0, "generate")
	observe(0, "build")

	// Another package's catalog gives a warning.
	other := filepath.Join(p.dir, "catalog/other/catalog.yaml")
	fixture.WriteFile(t, other, "{}\n")
	observe(0, "push", "--registry", namespace)
	observe(0, "release", "--registry", namespace)
	fixture.Must(t, os.RemoveAll(filepath.Dir(other)))

	// The published builds drift, and 1.3.0 is pending.
	p.editConfig(t, "displayName: Sample", "displayName: Another")
	observe(0, "release", "--registry", namespace, "--versions", "1.3.0")

	// Removing a CRD's field gives a warning, which --strict makes a failure.
	const fields = "templates/crds/_fields.tpl"
	next := fixture.Sample(t, "1.2.0").As("1.3.0").With(fields, string(fixture.Sample(t, "1.1.1").Files[fields]))
	observe(1, "release", "--registry", namespace, "--repo", fixture.Repository(t, next), "--strict")

	p.editConfig(t, "\ncsv:\n", "\nwaivers: [{rule: olm-status-descriptors, reason: A test.}]\ncsv:\n")
	observe(0, "validate")
	fixture.Must(t, os.Remove(filepath.Join(p.dir, "bundles/sample-operator/1.0.0/manifests/lobbies.games.example.com.crd.yaml")))
	observe(1, "validate")
	return found
}

func jsonFacts(t *testing.T, command, printed string) facts {
	t.Helper()
	var document any
	if err := json.Unmarshal([]byte(printed), &document); err != nil {
		t.Fatalf("%s: %v\n%s", command, err, printed)
	}
	return valueFacts(command+": $", document)
}

func valueFacts(path string, value any) facts {
	var found facts
	switch value := value.(type) {
	case map[string]any:
		found = facts{path + " is an object"}
		for key, field := range value {
			found = append(found, valueFacts(path+"."+key, field)...)
		}
	case []any:
		found = facts{path + " is a list"}
		for _, item := range value {
			found = append(found, valueFacts(path+"[]", item)...)
		}
	case string:
		found = facts{path + " is a string"}
	case float64:
		found = facts{path + " is a number"}
	case bool:
		found = facts{path + " is a boolean"}
	}
	return found
}
