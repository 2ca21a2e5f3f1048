package release

import (
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/chart"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
	"github.com/agones-operator/agones-olm/pkg/yamldoc"
)

func chartAdapts(v Version) []finding.Finding {
	if v.Err == nil {
		return nil
	}
	return []finding.Finding{v.Origin().Errorf("%v", v.Err)}
}

func rendersStable(v Version) []finding.Finding {
	var found []finding.Finding
	for _, unstable := range v.Analysis.Unstable {
		at := v.template(unstable.Template)
		found = append(found, at.Errorf("under the profile %s, a second render differs from the first", unstable.Profile))
	}
	return found
}

func profilesComplete(v Version) []finding.Finding {
	var found []finding.Finding
	for _, unreached := range v.Analysis.Unreached {
		at := v.template(unreached.Template)
		at.Line = unreached.Line
		found = append(found, at.Errorf("no profile renders %q, so the bundle may not cover it", unreached.Text))
	}
	return found
}

func hooksKnown(v Version) []finding.Finding {
	var found []finding.Finding
	for _, o := range v.Analysis.Objects {
		accepted := slices.Contains(v.Config.Adapt.Hooks, config.Hook{Template: o.Template, Event: o.Hook})
		if o.Hook != "" && !accepted {
			found = append(found, v.template(o.Template).Errorf("%s is a %s hook that the config does not accept", o, o.Hook))
		}
	}
	return found
}

func releaseFits(v Version) []finding.Finding {
	stored := v.Analysis.Stored
	if stored.Bytes <= chart.SecretLimit {
		return nil
	}

	const message = "a revision needs about %d KiB, and a Secret holds %d; the largest files are %s"
	largest := strings.Join(stored.Largest, ", ")
	return []finding.Finding{v.Origin().Errorf(message, stored.Bytes>>10, chart.SecretLimit>>10, largest)}
}

func objectsApart(v Version) []finding.Finding {
	bundled := v.bundledObjects()

	var found []finding.Finding
	for _, o := range v.Analysis.Objects {
		switch at := v.template(o.Template); {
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
