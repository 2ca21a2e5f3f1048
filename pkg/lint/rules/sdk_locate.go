package rules

import (
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
)

// A locator finds the place that a message is about, from what the pattern of its hint captured.
type locator func(b *load.Bundle, captured string) finding.Place

// inCSV locates a field path of the CSV, in which $1 stands for what was captured.
func inCSV(path string) locator {
	return func(b *load.Bundle, captured string) finding.Place {
		return b.At("%s", strings.ReplaceAll(path, "$1", captured))
	}
}

func findManifests(b *load.Bundle, _ string) finding.Place { return b.PlaceOf(load.ManifestsDir) }

func findExamplesFault(b *load.Bundle, _ string) finding.Place {
	_, err := b.Examples()
	return finding.PlaceOf(b.Origin().Failure(err))
}

func findExample(b *load.Bundle, gvk string) finding.Place {
	examples, _ := b.Examples() // without any, the annotation serves
	for _, e := range examples {
		if e.GroupVersionKind().String() == gvk {
			return e.At("kind")
		}
	}
	return b.At(load.ExamplesPath)
}

func findOwned(b *load.Bundle, kindOrName string) finding.Place {
	for i, owned := range b.Owned() {
		if owned.Kind == kindOrName || owned.Name == kindOrName {
			return b.At("%s[%d]", load.OwnedPath, i)
		}
	}
	return b.At(load.OwnedPath)
}

// findCRD takes the last that fits, so that of two alike it names the duplicate.
func findCRD(b *load.Bundle, gvk string) finding.Place {
	for _, c := range slices.Backward(b.CRDs) {
		if strings.HasPrefix(gvk, c.Spec.Group+"/") && strings.HasSuffix(gvk, "="+c.Spec.Names.Kind) {
			return c.Source.At("metadata.name")
		}
	}
	return b.Origin()
}

func findAccount(b *load.Bundle, name string) finding.Place {
	if f := b.Object("ServiceAccount", name); f != nil {
		return f.At("metadata.name")
	}
	return b.Origin()
}

func findBetaObject(b *load.Bundle, name string) finding.Place {
	for _, f := range b.Objects() {
		if f.Object.GetName() == name && strings.Contains(f.Object.GetAPIVersion(), "beta") {
			return f.At("apiVersion")
		}
	}
	return b.Origin()
}

func findContainer(b *load.Bundle, name string) finding.Place {
	for i, d := range b.Deployments() {
		for j, container := range d.Spec.Template.Spec.Containers {
			if container.Name == name && container.Resources.Requests == nil {
				return b.At("%s[%d].spec.template.spec.containers[%d]", load.DeploymentsPath, i, j)
			}
		}
	}
	return b.At(load.DeploymentsPath)
}
