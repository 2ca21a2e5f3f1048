package rules

import (
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/chart"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
	"github.com/agones-operator/agones-olm/pkg/yamldoc"
)

func chartAdapts(r *Release) []finding.Finding {
	if r.Err == nil {
		return nil
	}
	return []finding.Finding{r.Origin().Errorf("%v", r.Err)}
}

func rendersStable(r *Release) []finding.Finding {
	var found []finding.Finding
	for _, unstable := range r.Analysis.Unstable {
		at := r.template(unstable.Template)
		found = append(found, at.Errorf("under the profile %s, a second render differs from the first", unstable.Profile))
	}
	return found
}

func profilesComplete(r *Release) []finding.Finding {
	var found []finding.Finding
	for _, unreached := range r.Analysis.Unreached {
		at := r.template(unreached.Template)
		at.Line = unreached.Line
		found = append(found, at.Errorf("no profile renders %q, so the bundle may not cover it", unreached.Text))
	}
	return found
}

func hooksKnown(r *Release) []finding.Finding {
	var found []finding.Finding
	for _, o := range r.Analysis.Objects {
		accepted := slices.Contains(r.Config.Adapt.Hooks, config.Hook{Template: o.Template, Event: o.Hook})
		if o.Hook != "" && !accepted {
			found = append(found, r.template(o.Template).Errorf("%s is a %s hook that the config does not accept", o, o.Hook))
		}
	}
	return found
}

func releaseFits(r *Release) []finding.Finding {
	stored := r.Analysis.Stored
	if stored.Bytes <= chart.SecretLimit {
		return nil
	}

	const message = "a revision needs about %d KiB, and a Secret holds %d; the largest files are %s"
	largest := strings.Join(stored.Largest, ", ")
	return []finding.Finding{r.Origin().Errorf(message, stored.Bytes>>10, chart.SecretLimit>>10, largest)}
}

func objectsApart(r *Release) []finding.Finding {
	bundled := r.bundledObjects()

	var found []finding.Finding
	for _, o := range r.Analysis.Objects {
		switch at := r.template(o.Template); {
		case o.GVK.Kind == "CustomResourceDefinition":
			found = append(found, at.Errorf("the release renders %s, so a Helm failure could delete its objects", o))
		case bundled[o.String()]:
			found = append(found, at.Errorf("%s is in the bundle too", o))
		}
	}
	return found
}

// bundledObjects returns, as "KIND NAME", what OLM makes from the bundle apart from CRDs.
func (r *Release) bundledObjects() map[string]bool {
	bundled := map[string]bool{}
	for name, data := range r.Bundle.Files.Sub(load.ManifestsDir) {
		if strings.Contains(name, crdInName) || strings.Contains(name, csvInName) {
			continue
		}
		root, err := yamldoc.ParseOne(data)
		if err != nil {
			continue // the rules about bundles report it
		}
		doc := load.Document{Root: root}
		bundled[doc.Text("kind")+" "+doc.Text("metadata", "name")] = true
	}

	for _, d := range r.install().DeploymentSpecs {
		bundled["Deployment "+d.Name] = true
		bundled["ServiceAccount "+d.Spec.Template.Spec.ServiceAccountName] = true
	}
	return bundled
}
