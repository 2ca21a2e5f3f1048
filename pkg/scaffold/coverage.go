package scaffold

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/distribution/reference"
	rbacvalidation "k8s.io/component-helpers/auth/rbac/validation"

	"github.com/agones-operator/agones-olm/pkg/chart"
	"github.com/agones-operator/agones-olm/pkg/operator"
	"github.com/agones-operator/agones-olm/pkg/scaffold/branch"
)

// coverage is a set of coverage points. Each is something that a render shows the bundle to need: a kind, an image,
// a permission, a hook, or a line that may name one.
type coverage map[string]bool

func linePoint(template string, line int) string { return fmt.Sprint("line ", template, ":", line) }

// coverageOf takes all the lines that the render could have reached.
func coverageOf(analysis *chart.Analysis, lines []chart.SourceLine) coverage {
	found := coverage{}
	for _, line := range lines {
		found[linePoint(line.Template, line.Line)] = true
	}
	for _, line := range analysis.Unreached {
		delete(found, linePoint(line.Template, line.Line))
	}
	for lookup := range analysis.Lookups {
		found[fmt.Sprint("lookup ", lookup)] = true
	}

	for _, o := range analysis.Objects {
		found["kind "+o.Resource().String()] = true
		if o.Hook != "" {
			found["hook "+o.Template+" "+o.Hook] = true
		}
		for _, need := range needsOf(o, analysis.Objects) {
			found[need] = true
		}
	}
	return found
}

// needsOf returns the coverage points about an object that reach the bundle word for word.
func needsOf(o chart.Object, all []chart.Object) []string {
	var needs []string
	for _, image := range o.Images {
		needs = append(needs, "image "+image)
	}
	for _, rule := range o.Rules {
		for _, single := range rbacvalidation.BreakdownRule(rule) {
			needs = append(needs, fmt.Sprint("right ", single.Verbs, single.APIGroups, single.Resources, single.ResourceNames, single.NonResourceURLs))
		}
	}
	if _, needed := operator.Bind(o, all); needed {
		needs = append(needs, "bind "+o.RoleRef.Name)
	}
	return needs
}

func (c coverage) without(known coverage) coverage {
	rest := coverage{}
	for point := range c {
		if !known[point] {
			rest[point] = true
		}
	}
	return rest
}

func (c coverage) holdsAll(others coverage) bool { return len(others.without(c)) == 0 }

// isSound reports whether a render may shape the bundle, given the coverage points that are new in it.
func isSound(analysis *chart.Analysis, news, known coverage) bool {
	for point := range news {
		kind, rest, _ := strings.Cut(point, " ")
		isMadeUp := kind != "line" && kind != "hook" && isPlaceholder.MatchString(rest)
		// An option that nobody has asked for must not make the operator the cluster's administrator.
		isTooWide := point == "bind cluster-admin" || point == "right [*] [*] [*] [] []"
		isBadImage := kind == "image" && !isNewImage(rest, known)
		if isMadeUp || isTooWide || isBadImage {
			return false
		}
	}
	return repeatedObject(analysis) == nil
}

// isPlaceholder finds the word, but not in a domain such as example.com, which a chart may use of its own accord.
var isPlaceholder = regexp.MustCompile(`(^|[^\w.])` + branch.Placeholder + `($|[^\w.])`)

// isNewImage says no to a known image that has only lost its registry, since nothing may be there.
func isNewImage(image string, known coverage) bool {
	if _, err := reference.ParseNormalizedNamed(image); err != nil {
		return false
	}
	for point := range known {
		if strings.HasPrefix(point, "image ") && strings.HasSuffix(point, "/"+image) {
			return false
		}
	}
	return true
}

// repeatedObject finds an object that the controller would refuse, because the render has it twice.
func repeatedObject(analysis *chart.Analysis) *chart.Object {
	for i, o := range analysis.Objects {
		repeats := slices.ContainsFunc(analysis.Objects[:i], func(earlier chart.Object) bool {
			return earlier.Name == o.Name && earlier.Namespace == o.Namespace && earlier.GVK.GroupKind() == o.GVK.GroupKind() && earlier.Hook == ""
		})
		if repeats && o.Hook == "" {
			return &o
		}
	}
	return nil
}
