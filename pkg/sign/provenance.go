package sign

import (
	"strings"

	slsa "github.com/in-toto/attestation/go/predicates/provenance/v1"
	intoto "github.com/in-toto/attestation/go/v1"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/agones-operator/agones-olm/pkg/imageref"
)

// Occasion says how the signer came by an image. It ends the provenance's buildType.
type Occasion string

// The occasions.
const (
	// Built is for an image that the run itself has made.
	Built Occasion = "built"
	// SignedLater is for an older image whose digest somebody has named.
	SignedLater Occasion = "vouched"
	// Mirrored is for an image that was verified in another place, and copied or rewritten.
	Mirrored Occasion = "mirrored"
)

const (
	builder   = "https://github.com/agones-operator/agones-olm"
	chartName = "chart"
)

// provenance has no times, so that a second run says the same.
func (s *Signer) provenance(made ingredients) ([]byte, error) {
	var dependencies []*intoto.ResourceDescriptor
	if made.chart != (Chart{}) {
		dependencies = append(dependencies, dependency(chartName, made.chart.URL, made.chart.Digest))
	}
	for _, base := range made.baseImages() {
		dependencies = append(dependencies, dependency("base", "oci://"+base, imageref.Digest(base)))
	}
	for _, used := range made.Uses {
		dependencies = append(dependencies, dependency("image", "oci://"+used, imageref.Digest(used)))
	}

	parameters := map[string]*structpb.Value{"image": structpb.NewStringValue(string(made.Kind))}
	if s.ChartName != "" {
		parameters["package"] = structpb.NewStringValue(s.Package)
		parameters["version"] = structpb.NewStringValue(made.Version.String())
	}

	return Marshal(&slsa.Provenance{
		BuildDefinition: &slsa.BuildDefinition{
			BuildType:            builder + "/blob/main/docs/signing.md#" + string(s.Occasion),
			ExternalParameters:   &structpb.Struct{Fields: parameters},
			ResolvedDependencies: dependencies,
		},
		RunDetails: &slsa.RunDetails{Builder: &slsa.Builder{Id: builder, Version: map[string]string{"agones-olm": s.ToolVersion}}},
	})
}

func dependency(name, uri, digest string) *intoto.ResourceDescriptor {
	described := &intoto.ResourceDescriptor{Name: name, Uri: uri}
	if digest != "" {
		described.Digest = map[string]string{"sha256": hexOf(digest)}
	}
	return described
}

func hexOf(digest string) string { return strings.TrimPrefix(digest, "sha256:") }

// provenanceIn returns nil for a predicate that is none.
func provenanceIn(predicate []byte) *slsa.Provenance {
	var provenance slsa.Provenance
	if lenient.Unmarshal(predicate, &provenance) != nil {
		return nil
	}
	return &provenance
}

// ChartIn returns the chart that a provenance names, if it names one.
func ChartIn(predicate []byte) Chart {
	for _, dependency := range provenanceIn(predicate).GetBuildDefinition().GetResolvedDependencies() {
		if dependency.GetName() == chartName {
			return Chart{URL: dependency.GetUri(), Digest: dependency.GetDigest()["sha256"]}
		}
	}
	return Chart{}
}
