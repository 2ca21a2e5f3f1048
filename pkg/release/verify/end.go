package verify

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/chart"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/lint"
	"github.com/agones-operator/agones-olm/pkg/operator"
	"github.com/agones-operator/agones-olm/pkg/packed"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/release/published"
	"github.com/agones-operator/agones-olm/pkg/release/stage"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// End is what the rules need of a version at either end of an upgrade edge. It is far smaller than
// a source, so a run can keep one for every version, and check the edges once it knows which there are.
type End struct {
	// release has no CRDs, and of its CSV, analysis and files only what the rules about an edge read.
	release lint.Release
	// crds are keyed by their file.
	crds map[string]packed.CRD
}

// EndOf keeps what the edges need of a release.
func EndOf(r *lint.Release) End {
	names := fileset.Set{}
	crds := map[string]packed.CRD{}
	for name, data := range r.Bundle.Files {
		names[name] = nil
		if strings.HasSuffix(name, ".crd.yaml") {
			crds[name] = packed.Pack(data)
		}
	}

	kept := *r
	kept.Bundle = &bundle.Bundle{CSV: withoutListing(r.Bundle.CSV), Files: names}
	if r.Analysis != nil {
		kept.Analysis = &chart.Analysis{Objects: outlines(r.Analysis.Objects), Generated: r.Analysis.Generated}
	}
	return End{release: kept, crds: crds}
}

// withoutListing leaves out what only a console shows, which is most of a CSV.
func withoutListing(csv *v1alpha1.ClusterServiceVersion) *v1alpha1.ClusterServiceVersion {
	short := &v1alpha1.ClusterServiceVersion{}
	short.Name = csv.Name

	install := csv.Spec.InstallStrategy.StrategySpec
	short.Spec.InstallStrategy.StrategySpec.ClusterPermissions = shared(recentPermissions, install.ClusterPermissions)
	for _, d := range install.DeploymentSpecs {
		deployments := &short.Spec.InstallStrategy.StrategySpec.DeploymentSpecs
		*deployments = append(*deployments, v1alpha1.StrategyDeploymentSpec{Name: d.Name, Spec: appsv1.DeploymentSpec{Selector: d.Spec.Selector}})
	}

	owned := &short.Spec.CustomResourceDefinitions.Owned
	for _, api := range csv.Spec.CustomResourceDefinitions.Owned {
		*owned = append(*owned, v1alpha1.CRDDescription{Name: api.Name, Version: api.Version, Kind: api.Kind})
	}
	return short
}

// EndOfImages describes a version by what was pushed of it. The operator's files may be missing.
func EndOfImages(ctx context.Context, cfg *config.Config, v version.Version, bundleImage, operatorImage published.Image) (End, error) {
	csv, err := bundle.ReadCSV(bundleImage.Files)
	if err != nil {
		return End{}, fmt.Errorf("%s: %w", bundleImage.Reference, err)
	}

	// Today's profiles need not suit a chart from before. Without its objects, the rules go by the CSV alone.
	analysis, err := stage.Await(ctx, func() (*chart.Analysis, error) {
		return chart.Analyze(operator.Chart(operatorImage.Files, cfg), v, cfg)
	})
	if stage.IsFatal(err) {
		return End{}, err
	}

	return EndOf(&lint.Release{
		Dir:      bundleImage.Reference,
		Archive:  operatorImage.Reference,
		Config:   cfg,
		Analysis: analysis,
		Bundle:   &bundle.Bundle{CSV: csv, Files: bundleImage.Files},
	}), nil
}

// pullEnd gives registry.ErrNotFound where a published version's bundle is gone.
func pullEnd(ctx context.Context, cfg *config.Config, before published.Snapshot, v version.Version) (End, error) {
	entry := before.Catalog.Entries[v]

	bundleImage, err := before.Reader.Bundle(ctx, entry)
	if err != nil {
		return End{}, err
	}
	operatorImage, err := before.Reader.Operator(ctx, entry)
	if err != nil && !errors.Is(err, registry.ErrNotFound) {
		return End{}, err
	}
	return EndOfImages(ctx, cfg, v, bundleImage, operatorImage)
}
