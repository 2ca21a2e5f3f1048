package project

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/operator"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// ErrForeign says that writing or removing a folder would lose a file of the user's.
var ErrForeign = errors.New("a bundle's folder is only for generated files")

// refuseForeign names the files that this tool did not write, and that would be lost if the folder held only wanted.
func (t Tree) refuseForeign(v version.Version, existing, wanted fileset.Set) error {
	ours := generatedNames(t.Config, existing)

	var foreign []string
	for _, name := range existing.Names() {
		_, stays := wanted[name]
		if !stays && !slices.Contains(ours, name) {
			foreign = append(foreign, t.Shown(path.Join(t.Bundle(v), name)))
		}
	}
	if len(foreign) == 0 {
		return nil
	}
	return fmt.Errorf("%w, so move these away and run again: %s", ErrForeign, strings.Join(foreign, ", "))
}

// generatedNames lists the files that a generated bundle has: some that all have, and the CRDs that its CSV owns.
func generatedNames(cfg *config.Config, files fileset.Set) []string {
	names := []string{
		"manifests/" + cfg.Package + ".clusterserviceversion.yaml",
		"manifests/" + operator.MetricsService(cfg).Name + ".service.yaml",
		"manifests/" + operator.MetricsReader(cfg).Name + ".clusterrole.yaml",
		"metadata/annotations.yaml",
		"tests/scorecard/config.yaml",
	}

	csv, err := bundle.ReadCSV(files)
	if err != nil {
		return names // with no CSV to name them, the CRDs may be anyone's
	}
	for _, owned := range csv.Spec.CustomResourceDefinitions.Owned {
		names = append(names, "manifests/"+owned.Name+".crd.yaml")
	}
	return names
}
