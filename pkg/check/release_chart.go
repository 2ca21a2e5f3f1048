package check

import (
	"maps"
	"path"
	"slices"
	"strings"

	olmbundle "github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/chart"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/internal/imageref"
	"github.com/agones-operator/agones-olm/pkg/internal/yamldoc"
)

func chartAdapts(r *Release) []Finding {
	if r.Err != nil {
		return []Finding{r.origin().errorf("%v", r.Err)}
	}
	return nil
}

func rendersStable(r *Release) (found []Finding) {
	for _, u := range r.Analysis.Unstable {
		found = append(found, r.template(u.Template, 0).errorf("under the profile %s, a second render differs from the first", u.Profile))
	}
	return found
}

func profilesComplete(r *Release) (found []Finding) {
	for _, line := range r.Analysis.Unreached {
		found = append(found, r.template(line.Template, line.Line).errorf("no profile renders %q, so the bundle may not cover it", line.Text))
	}
	return found
}

func hooksKnown(r *Release) (found []Finding) {
	for _, o := range r.Analysis.Objects {
		if o.Hook != "" && !slices.Contains(r.Config.Adapt.Hooks, config.Hook{Template: o.Template, Event: o.Hook}) {
			found = append(found, r.template(o.Template, 0).errorf("%s is a %s hook that the config does not accept", o, o.Hook))
		}
	}
	return found
}

func releaseFits(r *Release) []Finding {
	if stored := r.Analysis.Stored; stored.Bytes > chart.SecretLimit {
		return []Finding{r.origin().errorf("a revision needs about %d KiB, and a Secret holds %d; the largest files are %s",
			stored.Bytes>>10, chart.SecretLimit>>10, strings.Join(stored.Largest, ", "))}
	}
	return nil
}

func imagesRelated(r *Release) (found []Finding) {
	unused := map[string]bool{}
	for _, related := range r.Bundle.CSV.Spec.RelatedImages {
		if unused[related.Image] || related.Name == "" {
			found = append(found, r.csv().errorf("relatedImages lists %s twice, or without a name", related.Image))
		}
		unused[related.Image] = true
	}
	listed, names := maps.Clone(unused), map[string]bool{}
	for _, o := range append([]chart.Object{{Images: []string{olmbundle.OperatorImage(r.Bundle.CSV)}}}, r.Analysis.Objects...) {
		for _, image := range o.Images {
			delete(unused, image)
			if names[path.Base(imageref.Repository(image))] = true; !listed[image] {
				found = append(found, r.csv().errorf("relatedImages lacks %s", image))
			}
		}
	}
	for image := range unused {
		found = append(found, r.csv().errorf("relatedImages lists %s, which nothing runs", image))
	}
	values, _ := r.Analysis.Defaults.Get(r.Config.Images.Values)
	children, _ := values.(map[string]any)
	for key := range children {
		value, _ := config.Values(children).Get(key + ".name")
		if name, _ := value.(string); name != "" && !names[path.Base(name)] {
			found = append(found, place{file: path.Join(r.Archive, "values.yaml")}.errorf("no profile renders the image %s.%s", r.Config.Images.Values, key))
		}
	}
	return found
}

func objectsApart(r *Release) (found []Finding) {
	bundled := map[string]bool{}
	for name, data := range r.Bundle.Files.Sub("manifests") {
		if strings.Contains(name, ".crd.") || strings.Contains(name, ".clusterserviceversion.") {
			continue
		}
		if root, err := yamldoc.ParseOne(data); err == nil {
			d := document{root: root}
			bundled[d.text("kind")+" "+d.text("metadata", "name")] = true
		}
	}
	for _, d := range r.Bundle.CSV.Spec.InstallStrategy.StrategySpec.DeploymentSpecs {
		bundled["Deployment "+d.Name], bundled["ServiceAccount "+d.Spec.Template.Spec.ServiceAccountName] = true, true
	}
	for _, o := range r.Analysis.Objects {
		if o.GVK.Kind == "CustomResourceDefinition" {
			found = append(found, r.template(o.Template, 0).errorf("the release renders %s, so a Helm failure could delete its objects", o))
		} else if bundled[o.String()] {
			found = append(found, r.template(o.Template, 0).errorf("%s is in the bundle too", o))
		}
	}
	return found
}
