package controller

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/release/common"
	release "helm.sh/helm/v4/pkg/release/v1"
	"helm.sh/helm/v4/pkg/storage"
	"helm.sh/helm/v4/pkg/storage/driver"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/agones-operator/agones-olm/pkg/apply"
	"github.com/agones-operator/agones-olm/pkg/guard"
)

const (
	// finishedLabel is followed by a step.
	finishedLabel = "agones-olm/finished-"
	// runLabel is on a revision that has taken over another's run. Any other's run is its Secret's UID.
	runLabel = "agones-olm/run"
	// requestLabel has the id of the request that a revision was rendered for.
	requestLabel = "agones-olm/request"
	// askedLabel is on a revision that follows another of the same request, and has the Unix time of the first.
	askedLabel = "agones-olm/asked-at"
)

// store reads and writes the history of one release, where Helm 3 and 4 can read it.
//
// Its Secrets have no owner reference, because a foreground deletion would take them before the uninstall reads them.
type store struct {
	cluster client.Client
	helm    *driver.Secrets
	owner   apply.Owner
	// decoded holds the content of each Secret by its resource version, because decoding costs more than all else.
	decoded map[string]content
}

// newStore opens the history of an owner's release.
func newStore(cluster client.Client, secrets typedcore.SecretsGetter, owner apply.Owner) *store {
	return &store{cluster: cluster, helm: driver.NewSecrets(secrets.Secrets(owner.Release.Namespace)), owner: owner}
}

// storedRelease returns the release of which a Secret stores a revision.
func storedRelease(secret metav1.Object) (name types.NamespacedName, stores bool) {
	labels := secret.GetLabels()
	return types.NamespacedName{Namespace: secret.GetNamespace(), Name: labels["name"]}, labels["owner"] == "helm"
}

// Read returns the history as it is now.
func (s *store) Read(ctx context.Context) (history, error) {
	secrets, err := apply.ListMetadata(ctx, s.cluster, apply.Secret,
		client.InNamespace(s.owner.Release.Namespace), client.MatchingLabels(s.labels()))
	if err != nil {
		return nil, fmt.Errorf("listing Helm's history: %w", err)
	}

	var all history
	resourceVersions := map[string]string{}
	for _, secret := range secrets {
		all = append(all, describe(secret))
		resourceVersions[secret.Name] = secret.ResourceVersion
	}
	slices.SortFunc(all, func(a, b revision) int { return cmp.Compare(a.Number, b.Number) })

	decoded := map[string]content{}
	live := all.Live()
	for i, revision := range live {
		resourceVersion := resourceVersions[revision.secret]
		found, known := s.decoded[resourceVersion]
		if !known {
			found, err = s.decode(revision.Number)
			if err != nil {
				return nil, fmt.Errorf("reading revision %d: %w", revision.Number, err)
			}
		}
		live[i].content, decoded[resourceVersion] = found, found
	}
	s.decoded = decoded
	return all, nil
}

func (s *store) labels() map[string]string {
	return map[string]string{"owner": "helm", "name": s.owner.Release.Name}
}

func describe(secret metav1.PartialObjectMetadata) revision {
	number, _ := strconv.Atoi(secret.Labels["version"])
	r := revision{Number: number, Status: common.Status(secret.Labels["status"]), request: secret.Labels[requestLabel], secret: secret.Name}
	r.run = cmp.Or(secret.Labels[runLabel], string(secret.UID))
	r.askedAt = secret.CreationTimestamp.Time
	if seconds, err := strconv.ParseInt(secret.Labels[askedLabel], 10, 64); err == nil {
		r.askedAt = time.Unix(seconds, 0)
	}
	for label := range secret.Labels {
		if finished, found := strings.CutPrefix(label, finishedLabel); found {
			r.finished = append(r.finished, step(finished))
		}
	}
	return r
}

// decode gives no content for a damaged Secret, which the next revision then replaces.
func (s *store) decode(number int) (content, error) {
	stored, err := s.load(number)
	return contentOf(stored), err
}

// load gives an empty release for a Secret that is damaged or gone.
func (s *store) load(number int) (*release.Release, error) {
	labels := s.labels()
	labels["version"] = strconv.Itoa(number)
	found, err := s.helm.Query(labels)
	if err != nil && !errors.Is(err, driver.ErrReleaseNotFound) {
		return &release.Release{}, err
	}
	if len(found) == 0 {
		return &release.Release{}, nil
	}
	return found[0].(*release.Release), nil
}

func contentOf(stored *release.Release) content {
	if stored.Info == nil || stored.Chart == nil || stored.Chart.Metadata == nil {
		return content{}
	}
	return content{
		Chart: stored.Chart.Name(), Version: stored.Chart.Metadata.Version,
		Values: stored.Config, Manifest: stored.Manifest, Notes: stored.Info.Notes, Hooks: guard.WithoutHook(stored.Hooks),
	}
}

// Begin stores a pending revision, and returns it as Read would.
func (s *store) Begin(ctx context.Context, next revision, chart *helmchart.Chart, now time.Time) (revision, error) {
	labels := map[string]string{apply.ChartLabel: s.owner.Chart, guard.RevisionLabel: strconv.Itoa(next.Number), requestLabel: next.request}
	for _, finished := range next.finished {
		labels[finishedLabel+string(finished)] = "true"
	}
	if next.run != "" {
		labels[runLabel] = next.run
	}
	if !next.askedAt.IsZero() {
		labels[askedLabel] = strconv.FormatInt(next.askedAt.Unix(), 10)
	}

	stored := &release.Release{
		Name: s.owner.Release.Name, Namespace: s.owner.Release.Namespace, Version: next.Number,
		Chart: chart, Config: next.Values, Manifest: next.Manifest, Hooks: guard.WithHook(next.Hooks, s.owner.Kind.Kind),
		Info:        &release.Info{FirstDeployed: now, LastDeployed: now, Status: next.Status, Notes: next.Notes},
		Labels:      labels,
		ApplyMethod: string(release.ApplyMethodClientSideApply),
	}
	secret := fmt.Sprintf("%s.%s.v%d", storage.HelmStorageType, stored.Name, stored.Version)
	if err := s.helm.Create(secret, stored); err != nil {
		return revision{}, fmt.Errorf("storing revision %d: %w", stored.Version, err)
	}

	created := apply.Metadata(apply.Secret)
	if err := s.cluster.Get(ctx, client.ObjectKey{Namespace: stored.Namespace, Name: secret}, created); err != nil {
		return revision{}, fmt.Errorf("reading revision %d: %w", stored.Version, err)
	}
	begun := describe(*created)
	begun.content = next.content
	return begun, nil
}

// Note records that a step has been done for a revision.
func (s *store) Note(ctx context.Context, revision revision, finished step) error {
	if revision.has(finished) {
		return nil
	}
	return s.Label(ctx, revision, finishedLabel+string(finished), "true")
}

// Forget takes back what Note has recorded.
func (s *store) Forget(ctx context.Context, revision revision, finished step) error {
	if !revision.has(finished) {
		return nil
	}
	patch := fmt.Appendf(nil, `{"metadata": {"labels": {%q: null}}}`, finishedLabel+string(finished))
	return s.cluster.Patch(ctx, s.secretOf(revision), client.RawPatch(types.MergePatchType, patch))
}

// Label sets a label of a revision's Secret.
func (s *store) Label(ctx context.Context, revision revision, label, value string) error {
	patch := fmt.Appendf(nil, `{"metadata": {"labels": {%q: %q}}}`, label, value)
	return s.cluster.Patch(ctx, s.secretOf(revision), client.RawPatch(types.MergePatchType, patch))
}

// SetStatus marks a revision as deployed, or as superseded.
func (s *store) SetStatus(revision revision, status common.Status) error {
	if revision.Status == status {
		return nil
	}
	found, err := s.helm.Get(revision.secret)
	if err != nil {
		return fmt.Errorf("reading revision %d: %w", revision.Number, err)
	}

	stored := found.(*release.Release)
	stored.SetStatus(status, "Applied by the operator")
	if err := s.helm.Update(revision.secret, stored); err != nil {
		return fmt.Errorf("storing revision %d: %w", revision.Number, err)
	}
	return nil
}

// Trim leaves only the latest revision, which is deployed, and those that a rollback may want.
func (s *store) Trim(ctx context.Context, past history) error {
	wanted, rest := past.Earlier()
	for _, revision := range wanted {
		// A damaged one is no use.
		if s.SetStatus(revision, common.StatusSuperseded) != nil && s.isDamaged(revision) {
			rest = append(rest, revision)
		}
	}
	return s.Delete(ctx, rest)
}

func (s *store) isDamaged(revision revision) bool {
	found, err := s.decode(revision.Number)
	return err == nil && found.Chart == ""
}

// Delete removes revisions, oldest first.
func (s *store) Delete(ctx context.Context, revisions history) error {
	for _, revision := range revisions {
		if err := s.cluster.Delete(ctx, s.secretOf(revision)); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("deleting revision %d: %w", revision.Number, err)
		}
	}
	return nil
}

func (s *store) secretOf(revision revision) client.Object {
	secret := apply.Metadata(apply.Secret)
	secret.Namespace, secret.Name = s.owner.Release.Namespace, revision.secret
	return secret
}
