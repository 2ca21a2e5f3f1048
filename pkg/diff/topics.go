package diff

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
)

// facts is what one side has to say on a topic, by subject.
type facts map[string]string

// topics are the report's sections, but for the CRDs.
var topics = []struct {
	title string
	facts func(Side) facts
}{
	{"Kubernetes", kubernetes},
	{"Images", images},
	{"Operator's RBAC", permissions},
	{"Objects", objects},
	{"Values", values},
}

func kubernetes(s Side) facts {
	// A bundle states only the oldest.
	oldest := strings.TrimSuffix(s.Bundle.CSV.Spec.MinKubeVersion, ".0")
	row, found := s.Config.KubernetesFor(s.Version)
	if !found {
		return facts{"supported": oldest + " and later"}
	}
	return facts{"supported": fmt.Sprintf("%s-%s", oldest, row.Max)}
}

func images(s Side) facts {
	found := facts{}
	for _, related := range s.Bundle.CSV.Spec.RelatedImages {
		found[related.Name] = cmp.Or(s.tags[related.Image], related.Image)
	}
	return found
}

func permissions(s Side) facts {
	found := facts{}
	for _, permission := range s.Bundle.CSV.Spec.InstallStrategy.StrategySpec.ClusterPermissions {
		for _, rule := range permission.Rules {
			for _, subject := range subjectsOf(rule) {
				found[subject] = strings.Join(rule.Verbs, ",")
			}
		}
	}
	return found
}

// subjectsOf relies on generated rules having one group, and each resource being in one rule.
func subjectsOf(rule rbacv1.PolicyRule) []string {
	group := strings.Join(rule.APIGroups, "")

	var subjects []string
	for _, resource := range slices.Concat(rule.Resources, rule.NonResourceURLs) {
		if group != "" {
			resource += "." + group
		}
		words := append([]string{resource}, rule.ResourceNames...)
		subjects = append(subjects, strings.Join(words, " "))
	}
	return subjects
}

// objects covers every profile, so optional objects count too.
func objects(s Side) facts {
	found := facts{}
	for _, o := range s.Analysis.Objects {
		fact := o.GVK.GroupVersion().String()
		if o.Hook != "" {
			fact += ", " + o.Hook + " hook"
		}
		found[o.String()] = fact
	}
	return found
}

func values(s Side) facts {
	found := facts{}
	found.addLeaves("", s.Analysis.Defaults)
	return found
}

// addLeaves adds each value of a tree under its dotted path.
func (f facts) addLeaves(prefix string, tree map[string]any) {
	for key, value := range tree {
		if child, isMap := value.(map[string]any); isMap && len(child) > 0 {
			f.addLeaves(prefix+key+".", child)
			continue
		}
		text, _ := json.Marshal(value) // Helm read it from JSON
		f[prefix+key] = string(text)
	}
}
