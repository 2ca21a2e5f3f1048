package kube

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v4/pkg/release/common"
	release "helm.sh/helm/v4/pkg/release/v1"
	"helm.sh/helm/v4/pkg/storage/driver"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/guard"
)

// Revision is what an install needs to know of one revision of a Helm release.
type Revision struct {
	Chart, ChartVersion, Notes string
	// Values are those that were given.
	Values config.Values
	// HasDeleteHook says that removing the release would run a hook.
	HasDeleteHook bool

	isDeployed bool
	defaults   config.Values
}

// LatestRevision returns a release's newest revision, whatever its status, or nil. An uninstall acts on that one.
func (r Reader) LatestRevision(ctx context.Context, namespace, name string) (*Revision, error) {
	secrets, err := List[corev1.Secret](ctx, r, Secrets.In(namespace).Labelled("owner=helm,name="+name))
	if err != nil || len(secrets) == 0 {
		return nil, err
	}
	latest := slices.MaxFunc(secrets, func(a, b corev1.Secret) int {
		return cmp.Compare(revisionNumber(a), revisionNumber(b))
	})

	// The driver's own queries pass over a damaged Secret, and would give an older revision for the newest.
	stored, err := driver.NewSecrets(oneSecret{secret: &latest}).Get(latest.Name)
	if err != nil {
		return nil, Finalf("the Secret %s is not a Helm revision: %w", latest.Name, err)
	}
	return revisionOf(stored.(*release.Release)), nil
}

func revisionNumber(secret corev1.Secret) int {
	number, _ := strconv.Atoi(secret.Labels["version"]) // a Secret without one sorts first
	return number
}

// oneSecret hands Helm's driver a Secret that has been read already.
type oneSecret struct {
	typedcore.SecretInterface
	secret *corev1.Secret
}

func (s oneSecret) Get(context.Context, string, metav1.GetOptions) (*corev1.Secret, error) {
	return s.secret, nil
}

func revisionOf(stored *release.Release) *Revision {
	r := &Revision{Values: stored.Config}
	if stored.Info != nil {
		r.Notes = strings.TrimSpace(stored.Info.Notes)
		r.isDeployed = stored.Info.Status == common.StatusDeployed
	}
	if stored.Chart != nil && stored.Chart.Metadata != nil {
		r.Chart, r.ChartVersion = stored.Chart.Name(), stored.Chart.Metadata.Version
		r.defaults = stored.Chart.Values
	}

	r.HasDeleteHook = slices.ContainsFunc(guard.WithoutHook(stored.Hooks), func(hook *release.Hook) bool {
		return slices.Contains(hook.Events, release.HookPreDelete) || slices.Contains(hook.Events, release.HookPostDelete)
	})
	return r
}

// Deploys reports whether the revision is deployed, with the values of spec.
// Only a resource that does not report its readiness needs this.
func (r *Revision) Deploys(spec config.Values) bool {
	return r.isDeployed && reflect.DeepEqual(r.effective(r.Values), r.effective(spec))
}

// effective fills in the chart's defaults, because setting a value to its default makes no revision.
// Its numbers are all floats, as Helm's driver reads them.
func (r *Revision) effective(values config.Values) map[string]any {
	merged := r.defaults.Merged(values).With("operator.managedBy", nil) // the operator overrides this one
	data, _ := json.Marshal(merged)                                     // both came from JSON
	var plain map[string]any
	_ = json.Unmarshal(data, &plain)
	dropNulls(plain)
	return plain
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
