package export

import (
	"errors"
	"maps"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/manifest"
)

// semverMode has the repository join the bundles of each channel in order of version, so that no CSV needs an edge.
const semverMode = "semver-mode"

// operatorHubFolder returns the bundle as it is, unless the folder's owners have chosen edges in the CSVs.
func (s Submission) operatorHubFolder(ci ciConfig, edge graph.Entry) (fileset.Set, error) {
	if ci.FBC.Enabled {
		return nil, errors.New("ci.yaml turns on file-based catalogs, which OperatorHub.io does not take. " +
			"Give --repository openshift or, if the folder was never submitted, delete it first")
	}

	folder := maps.Clone(s.Bundle.Files)
	if ci.UpdateGraph == semverMode {
		return folder, nil
	}

	csv := s.Bundle.CSV.DeepCopy()
	csv.Spec.Replaces = edge.Replaces
	text, err := manifest.Marshal(csv)
	for name := range folder {
		if strings.HasSuffix(name, ".clusterserviceversion.yaml") {
			folder[name] = text
		}
	}
	return folder, err
}
