package check

import (
	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/internal/lint"
	"github.com/agones-operator/agones-olm/pkg/internal/lint/target"
)

// Target is one thing to check, found by Find.
type Target struct{ inner target.Target }

// Pull fetches the image that a reference names.
type Pull func(reference string) (v1.Image, error)

// Find returns the bundles and catalogs that arg stands for: a folder or a tree of them, a catalog file,
// an OCI layout (DIR, or DIR:NAME for one of its images), or an image reference.
func Find(arg string, pull Pull) ([]Target, error) {
	found, err := target.Find(arg, target.Pull(pull))
	if err != nil {
		return nil, err
	}

	targets := make([]Target, len(found))
	for i, t := range found {
		targets[i] = Target{inner: t}
	}
	return targets, nil
}

// Graphs returns the upgrade graph of every package in the catalogs among the targets, valid or not.
func Graphs(targets []Target) ([]graph.Package, error) { return lint.Graphs(innerTargets(targets)) }

func innerTargets(targets []Target) []target.Target {
	inner := make([]target.Target, len(targets))
	for i, t := range targets {
		inner[i] = t.inner
	}
	return inner
}
