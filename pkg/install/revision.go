package install

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/agones-operator/agones-olm/pkg/config"
)

// revision is the part that we need of a revision as Helm 3 stores it. The resource has no observedGeneration,
// so this is the only record of which values were applied.
type revision struct {
	Info  struct{ Status, Notes string }
	Chart struct {
		Metadata struct{ Version string }
		Values   exactValues
	}
	Config exactValues
	Hooks  []struct{ Events []string }
}

// latestRevision returns the newest revision, whatever its status, or nil. That is the one that an uninstall acts on.
func (c *Cluster) latestRevision(ctx context.Context, namespace, name string) (*revision, error) {
	stored, err := list[corev1.Secret](ctx, c, secrets, namespace, "owner=helm,name="+name)
	if err != nil || len(stored) == 0 {
		return nil, err
	}
	number := func(s corev1.Secret) int {
		n, _ := strconv.Atoi(s.Labels["version"])
		return n
	}
	latest := slices.MaxFunc(stored, func(a, b corev1.Secret) int { return number(a) - number(b) })
	r := &revision{}
	text, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(latest.Data["release"])))
	if err == nil {
		err = json.NewDecoder(text).Decode(r)
	}
	if err != nil {
		return nil, hopeless{fmt.Errorf("the Secret %s is not a Helm revision: %w", latest.Name, err)}
	}
	return r, nil
}

// deploys compares values with the chart's defaults filled in, because setting one to its default makes no revision.
func (r *revision) deploys(spec config.Values) bool {
	effective := func(values config.Values) map[string]any {
		// The operator overrides this one.
		return withoutNulls(r.Chart.Values.Merged(values).With("operator.managedBy", nil))
	}
	return r.Info.Status == "deployed" && reflect.DeepEqual(effective(r.Config.Values), effective(spec))
}

// withoutNulls does as Helm does, for which null removes a key.
func withoutNulls(values map[string]any) map[string]any {
	maps.DeleteFunc(values, func(_ string, value any) bool { return value == nil })
	for _, value := range values {
		if child, isMap := value.(map[string]any); isMap {
			withoutNulls(child)
		}
	}
	return values
}

func (r *revision) hasDeleteHook() bool {
	for _, hook := range r.Hooks {
		if slices.ContainsFunc(hook.Events, func(event string) bool { return strings.HasSuffix(event, "-delete") }) {
			return true
		}
	}
	return false
}
