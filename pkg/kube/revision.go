package kube

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/agones-operator/agones-olm/pkg/config"
)

// Revision is the part that we need of a release's revision as Helm 3 stores it. The operator's resource has no
// observedGeneration, so this is the only record of which values were applied.
type Revision struct {
	Info  struct{ Status, Notes string }
	Chart struct {
		Metadata struct{ Version string }
		Values   ExactValues
	}
	Config ExactValues
	Hooks  []struct{ Events []string }
}

// LatestRevision returns a release's newest revision, whatever its status, or nil. An uninstall acts on that one.
func (r Reader) LatestRevision(ctx context.Context, namespace, release string) (*Revision, error) {
	stored, err := List[corev1.Secret](ctx, r, Secrets.In(namespace).Labelled("owner=helm,name="+release))
	if err != nil || len(stored) == 0 {
		return nil, err
	}

	latest := slices.MaxFunc(stored, func(a, b corev1.Secret) int {
		return cmp.Compare(revisionNumber(a), revisionNumber(b))
	})
	revision, err := unpackRevision(latest.Data["release"])
	if err != nil {
		return nil, Finalf("the Secret %s is not a Helm revision: %w", latest.Name, err)
	}
	return revision, nil
}

func revisionNumber(secret corev1.Secret) int {
	number, _ := strconv.Atoi(secret.Labels["version"]) // a Secret without one sorts first
	return number
}

func unpackRevision(data []byte) (*Revision, error) {
	packed := base64.NewDecoder(base64.StdEncoding, bytes.NewReader(data))
	text, err := gzip.NewReader(packed)
	if err != nil {
		return nil, err
	}

	var revision Revision
	err = json.NewDecoder(text).Decode(&revision)
	return &revision, err
}

// Deploys reports whether the revision is deployed, with the values of spec.
func (r *Revision) Deploys(spec config.Values) bool {
	return r.Info.Status == "deployed" && reflect.DeepEqual(r.effective(r.Config.Values), r.effective(spec))
}

// effective fills in the chart's defaults, because setting a value to its default makes no revision.
func (r *Revision) effective(values config.Values) config.Values {
	merged := r.Chart.Values.Merged(values)
	merged = merged.With("operator.managedBy", nil) // the operator overrides this one
	dropNulls(merged)
	return merged
}

// dropNulls does as Helm does, for which null removes a key.
func dropNulls(values map[string]any) {
	maps.DeleteFunc(values, func(_ string, value any) bool { return value == nil })
	for _, value := range values {
		if child, isMap := value.(map[string]any); isMap {
			dropNulls(child)
		}
	}
}

// HasDeleteHook reports whether removing the release would run a hook.
func (r *Revision) HasDeleteHook() bool {
	for _, hook := range r.Hooks {
		for _, event := range hook.Events {
			if strings.HasSuffix(event, "-delete") {
				return true
			}
		}
	}
	return false
}
