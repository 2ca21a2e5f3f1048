package controller

import (
	"cmp"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/agones-operator/agones-olm/pkg/version"
)

// allowVersionAnnotation names one version that the release may go to from anywhere.
const allowVersionAnnotation = "agones-olm/allow-version"

// checkVersions refuses a chart, or a tag in the spec, that would take the release down or past a minor.
func (i *installation) checkVersions(res *resource, past history) error {
	deployed := past.Deployed()
	from := deployed.Version
	if !i.madeByOperator(deployed) {
		from = cmp.Or(res.deployedVersion(), from)
	}

	err := i.checkChart(res, from)
	if err == nil {
		err = i.checkTag(res, deployed)
	}
	if err != nil {
		return failure{refusal{err}, irreconcilable, unsafeVersion}
	}
	return nil
}

func (i *installation) checkChart(res *resource, deployed string) error {
	from, fromErr := version.ParseUpstream(deployed)
	to, toErr := version.ParseUpstream(i.Chart.Version())
	if fromErr != nil || toErr != nil || res.allowsVersion(to.String()) {
		return nil
	}

	stays := fmt.Sprintf("%s stays at %s, since this operator is %s", i.Chart.Name(), from, to)
	switch {
	case to.Compare(from) < 0:
		return fmt.Errorf("%s. Install the operator %s or a later one. To go down all the same, %s", stays, from, howToAllow(to.String()))
	case !to.Line().IsOneStepFrom(from.Line(), i.Chart.Settings.SkippedMinors):
		return fmt.Errorf("%s. Install the operator of each minor after %s in turn, and wait until each is ready. To skip them all the same, %s",
			stays, from.Line(), howToAllow(to.String()))
	}
	return nil
}

// checkTag compares only minors, since a tag such as 1.60.0-patched sorts before its own version.
func (i *installation) checkTag(res *resource, deployed revision) error {
	running, asked := i.runningVersion(deployed.Values, deployed.Version), i.runningVersion(res.asked.values, i.Chart.Version())
	from, fromErr := version.ParseUpstream(running)
	to, toErr := version.ParseUpstream(asked)
	isPinned := i.tagIn(deployed.Values)+i.tagIn(res.asked.values) != ""
	if !isPinned || fromErr != nil || toErr != nil || res.allowsVersion(asked) {
		return nil
	}

	if to.Line().Compare(from.Line()) < 0 || !to.Line().IsOneStepFrom(from.Line(), i.Chart.Settings.SkippedMinors) {
		return fmt.Errorf("the images would go from %s to %s, and they may only go up, one minor at a time. Correct %s. To go there all the same, %s",
			running, asked, i.Chart.Settings.TagValue, howToAllow(asked))
	}
	return nil
}

func howToAllow(target string) string {
	return fmt.Sprintf("annotate this resource with %s=%s", allowVersionAnnotation, target)
}

func (r *resource) allowsVersion(target string) bool {
	return strings.TrimPrefix(r.GetAnnotations()[allowVersionAnnotation], "v") == target
}

// runningVersion is the version of the images that a chart runs with some values.
func (s Settings) runningVersion(values map[string]any, chartVersion string) string {
	return strings.TrimPrefix(cmp.Or(s.tagIn(values), chartVersion), "v")
}

func (s Settings) tagIn(values map[string]any) string {
	tag, _, _ := unstructured.NestedString(values, strings.Split(s.Chart.Settings.TagValue, ".")...)
	return tag
}

// deployedVersion is the chart's version in the notes, which begin "CHART VERSION,".
func (r *resource) deployedVersion() string {
	_, rest, _ := strings.Cut(r.deployedNotes(), " ")
	deployed, _, _ := strings.Cut(rest, ",")
	return deployed
}
