package publish

import (
	"context"
	"fmt"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/operator"
	"github.com/agones-operator/agones-olm/pkg/stage"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Pair is a version of which both images are tagged, and belong together.
type Pair struct {
	Operator, Bundle Pulled
	Entry            catalog.Entry
}

// Pair returns the bundle under a version's tag, if it is sound, and the operator that it runs.
func (a Adopter) Pair(ctx context.Context, v version.Version) (Pair, error) {
	if err := a.requireGeneration(ctx, v); err != nil {
		return Pair{}, err
	}

	tag := a.Reader.Repos.BundleTag(v)
	bundleImage, err := a.pull(ctx, v, tag)
	if err != nil {
		return Pair{}, err
	}
	csv, err := a.soundCSV(v, tag, bundleImage.Files)
	if err != nil {
		return Pair{}, unfit(v, tag, err)
	}

	// Only a tag keeps an image in the registry.
	runs := bundle.OperatorImage(csv)
	operatorTag := a.Reader.Repos.OperatorTag(v)
	tagged, err := a.Reader.Lookup(ctx, operatorTag)
	if err != nil {
		return Pair{}, stage.Fatal(err)
	}
	if runs != imageref.Pin(operatorTag, tagged) {
		return Pair{}, unfit(v, tag, fmt.Errorf("it runs %s, which is not what %s points to", runs, operatorTag))
	}

	operatorImage, err := a.pullOperator(ctx, v)
	if err != nil {
		return Pair{}, err
	}
	entry, err := catalog.NewEntry(a.Config, csv, bundleImage.Reference)
	return Pair{Operator: operatorImage, Bundle: bundleImage, Entry: entry}, err
}

func (a Adopter) soundCSV(v version.Version, tag string, files fileset.Set) (*v1alpha1.ClusterServiceVersion, error) {
	csv, err := bundle.ReadCSV(files)
	if err != nil {
		return nil, err
	}
	if csv.Name != v.CSVName(a.Config.Package) {
		return nil, fmt.Errorf("it holds %s", csv.Name)
	}

	api := operator.CRD(a.Config).Name
	ownsAPI := slices.ContainsFunc(csv.Spec.CustomResourceDefinitions.Owned, func(owned v1alpha1.CRDDescription) bool {
		return owned.Name == api && owned.Kind == a.Config.API.Kind && owned.Version == a.Config.API.Version
	})
	if !ownsAPI {
		return nil, fmt.Errorf("it was built for another API than %s %s", api, a.Config.API.Version)
	}

	_, err = a.Validator.Files(tag, files)
	return csv, err
}

// Stray adopts a version that this project did not make, so nothing is known of its inputs.
func (a Adopter) Stray(ctx context.Context, v version.Version) (Build, error) {
	pair, err := a.Pair(ctx, v)
	if err != nil {
		return Build{}, err
	}
	return a.buildOf(ctx, v, pair, catalog.Fingerprints{})
}

func (a Adopter) buildOf(ctx context.Context, v version.Version, pair Pair, fingerprints catalog.Fingerprints) (Build, error) {
	summary, err := summarize(ctx, a.Config, v, pair.Bundle, pair.Operator)
	if err != nil {
		return Build{}, err
	}

	return Build{
		Build:    catalog.Build{Version: v, Entry: pair.Entry, Fingerprints: fingerprints, Generation: operator.Generation},
		Operator: Packed{Tag: a.Reader.Repos.OperatorTag(v), Reference: pair.Operator.Reference},
		Bundle:   Packed{Tag: a.Reader.Repos.BundleTag(v), Reference: pair.Bundle.Reference},
		Summary:  summary,
		Adopted:  true,
	}, nil
}
