package sign

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/registry"
)

// TestResult is the type of in-toto's predicate for tests.
const TestResult = "https://in-toto.io/attestation/test-result/v0.1"

// AttestTest says of a bundle, whose digest fixes its operator too, that it has passed. A nil tested says nothing.
func (s *Signer) AttestTest(ctx context.Context, to registry.Store, bundle catalog.Image, artifact oci.Artifact, tested *catalog.Tested) error {
	if s == nil || tested == nil {
		return nil
	}
	described, err := oci.Describe(artifact)
	if err != nil {
		return err
	}
	claims, err := s.Key.Claims(ctx, to, bundle.Reference)
	if err != nil {
		return err
	}

	subject := Subject{
		Repository: imageref.Repository(bundle.Reference),
		Descriptor: described,
		Identities: bundle.Identities,
		Predicate:  func(string) ([]byte, error) { return testResult(bundle, *tested) },
	}
	add := Additions{reference: bundle.Reference}
	if err := s.Key.completeStatement(ctx, subject, TestResult, &claims, &add); err != nil {
		return err
	}
	return add.Write(ctx, to)
}

func testResult(bundle catalog.Image, tested catalog.Tested) ([]byte, error) {
	passed := []string{bundle.Version.String()}
	for _, from := range tested.From {
		passed = append(passed, fmt.Sprintf("%s to %s", from, bundle.Version))
	}
	for _, to := range tested.To {
		passed = append(passed, fmt.Sprintf("%s to %s", bundle.Version, to))
	}

	type descriptor struct {
		Name string `json:"name"`
		URI  string `json:"uri"`
	}
	return json.Marshal(struct {
		Result        string       `json:"result"`
		Configuration []descriptor `json:"configuration"`
		PassedTests   []string     `json:"passedTests"`
	}{
		Result: "PASSED",
		Configuration: []descriptor{
			{"steps, with no pod run", builder + "/blob/main/docs/upgrade-tests.md"},
			{"kube-apiserver", "pkg:golang/k8s.io/kubernetes@" + tested.Kubernetes},
		},
		PassedTests: passed,
	})
}
