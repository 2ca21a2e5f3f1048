package bundle

import (
	"errors"
	"fmt"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/agones-operator/agones-olm/pkg/crd"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/yamldoc"
)

// Read takes a bundle back from the files that New wrote. Package lint/load reads anyone's.
func Read(files fileset.Set) (*Bundle, error) {
	csv, err := ReadCSV(files)
	if err != nil {
		return nil, err
	}
	b := &Bundle{CSV: csv, Files: files}
	for _, name := range files.Names() {
		if strings.HasSuffix(name, crdSuffix) {
			c, err := crd.Parse(files[name])
			if err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
			b.CRDs = append(b.CRDs, c)
		}
	}
	return b, nil
}

// ReadCSV is Read for the CSV alone, which is far quicker.
func ReadCSV(files fileset.Set) (*v1alpha1.ClusterServiceVersion, error) {
	for _, name := range files.Names() {
		if !strings.HasSuffix(name, csvSuffix) {
			continue
		}

		root, err := yamldoc.ParseOne(files[name])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		csv := &v1alpha1.ClusterServiceVersion{}
		if err := yamldoc.Unmarshal(root, csv); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		return csv, nil
	}
	return nil, errors.New("the bundle has no file named *" + csvSuffix)
}

// OperatorImage returns the image that a CSV's Deployment runs.
func OperatorImage(csv *v1alpha1.ClusterServiceVersion) string {
	for _, deployment := range csv.Spec.InstallStrategy.StrategySpec.DeploymentSpecs {
		for _, container := range deployment.Spec.Template.Spec.Containers {
			return container.Image
		}
	}
	return ""
}
