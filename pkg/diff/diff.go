// Package diff tells a reviewer what changes from one version of the operator to another.
package diff

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/config"
)

// Side is one of the two versions.
type Side struct {
	bundle.Input
	Bundle *bundle.Bundle
}

// Report is the differences, by topic.
type Report struct {
	title    string
	sections []section
	crds     crdChanges
}

type section struct {
	title   string
	changes []change
}

// change has an empty before for something new, and an empty after for something gone.
type change struct{ subject, before, after string }

// Compare reports on the step from one side to the other.
func Compare(from, to Side) Report {
	r := Report{
		title: fmt.Sprintf("%s %s to %s", to.Config.CSV.DisplayName, from.Version, to.Version),
		crds:  compareCRDs(from.Bundle.CRDs, to.Bundle.CRDs),
	}
	for _, topic := range []struct {
		title string
		facts func(Side) map[string]string
	}{
		{"Kubernetes", kubernetes}, {"Images", images}, {"Operator's RBAC", permissions}, {"Objects", objects}, {"Values", values},
	} {
		s, before, after := section{title: topic.title}, topic.facts(from), topic.facts(to)
		subjects := slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))))
		for _, subject := range slices.Compact(subjects) {
			if before[subject] != after[subject] {
				s.changes = append(s.changes, change{subject, before[subject], after[subject]})
			}
		}
		r.sections = append(r.sections, s)
	}
	return r
}

func kubernetes(s Side) map[string]string {
	row, _ := s.Config.KubernetesFor(s.Version) // without a row there would be no bundle
	return map[string]string{"supported": fmt.Sprintf("%s-%s", row.Min, row.Max)}
}

func images(s Side) map[string]string {
	facts := map[string]string{}
	for _, related := range s.Bundle.CSV.Spec.RelatedImages {
		facts[related.Name] = related.Image
	}
	return facts
}

func permissions(s Side) map[string]string {
	facts := map[string]string{}
	for _, permission := range s.Bundle.CSV.Spec.InstallStrategy.StrategySpec.ClusterPermissions {
		for _, rule := range permission.Rules {
			// Generated rules have one group, and each resource in one rule.
			for _, resource := range slices.Concat(rule.Resources, rule.NonResourceURLs) {
				subject := strings.TrimSuffix(resource+"."+strings.Join(rule.APIGroups, ""), ".")
				facts[strings.Join(append([]string{subject}, rule.ResourceNames...), " ")] = strings.Join(rule.Verbs, ",")
			}
		}
	}
	return facts
}

// objects covers every profile, so optional objects count too.
func objects(s Side) map[string]string {
	facts := map[string]string{}
	for _, o := range s.Analysis.Objects {
		fact := o.GVK.GroupVersion().String()
		if o.Hook != "" {
			fact += ", " + o.Hook + " hook"
		}
		facts[o.String()] = fact
	}
	return facts
}

func values(s Side) map[string]string {
	facts := map[string]string{}
	var flatten func(prefix string, tree config.Values)
	flatten = func(prefix string, tree config.Values) {
		for key, value := range tree {
			if child, isMap := value.(map[string]any); isMap && len(child) > 0 {
				flatten(prefix+key+".", child)
				continue
			}
			text, _ := json.Marshal(value) // Helm read it from JSON
			facts[prefix+key] = string(text)
		}
	}
	flatten("", s.Analysis.Defaults)
	return facts
}
