package history

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"helm.sh/helm/v4/pkg/release/common"
	release "helm.sh/helm/v4/pkg/release/v1"
	"helm.sh/helm/v4/pkg/storage"
	"helm.sh/helm/v4/pkg/storage/driver"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/agones-operator/agones-olm/pkg/internal/controller/object"
	"github.com/agones-operator/agones-olm/pkg/internal/controller/render"
)

// finishedLabel, followed by a hook event, is on the Secret of a revision whose hooks for that event have succeeded.
const finishedLabel = "agones-olm/finished-"

// Store reads and writes the history of one release.
//
// Its Secrets have no owner reference, because a foreground deletion would take them before the uninstall reads them.
type Store struct {
	cluster client.Client
	helm    *driver.Secrets
	owner   object.Owner
	// decoded holds the content of each Secret by its resource version, because decoding costs more than all else.
	decoded map[string]Content
}

// NewStore opens the history of an owner's release.
func NewStore(cluster client.Client, secrets typedcore.SecretsGetter, owner object.Owner) *Store {
	return &Store{cluster: cluster, helm: driver.NewSecrets(secrets.Secrets(owner.Release.Namespace)), owner: owner}
}

// ReleaseOf returns the release of which a Secret stores a revision.
func ReleaseOf(secret metav1.Object) (name types.NamespacedName, stores bool) {
	labels := secret.GetLabels()
	return types.NamespacedName{Namespace: secret.GetNamespace(), Name: labels["name"]}, labels["owner"] == "helm"
}

// Read returns the history as it is now.
func (s *Store) Read(ctx context.Context) (History, error) {
	secrets, err := object.ListMetadata(ctx, s.cluster, object.Secret,
		client.InNamespace(s.owner.Release.Namespace), client.MatchingLabels(s.labels()))
	if err != nil {
		return nil, fmt.Errorf("listing Helm's history: %w", err)
	}

	var history History
	resourceVersions := map[string]string{}
	for _, secret := range secrets {
		history = append(history, describe(secret))
		resourceVersions[secret.Name] = secret.ResourceVersion
	}
	slices.SortFunc(history, func(a, b Revision) int { return cmp.Compare(a.Number, b.Number) })

	decoded := map[string]Content{}
	live := history.Live()
	for i, revision := range live {
		resourceVersion := resourceVersions[revision.secret]
		content, known := s.decoded[resourceVersion]
		if !known {
			content, err = s.decode(revision.Number)
			if err != nil {
				return nil, fmt.Errorf("reading revision %d: %w", revision.Number, err)
			}
		}
		live[i].Content, decoded[resourceVersion] = content, content
	}
	s.decoded = decoded
	return history, nil
}

func (s *Store) labels() map[string]string {
	return map[string]string{"owner": "helm", "name": s.owner.Release.Name}
}

func describe(secret metav1.PartialObjectMetadata) Revision {
	number, _ := strconv.Atoi(secret.Labels["version"])
	revision := Revision{Number: number, UID: secret.UID, Status: common.Status(secret.Labels["status"]), secret: secret.Name}
	for label := range secret.Labels {
		if event, found := strings.CutPrefix(label, finishedLabel); found {
			revision.finished = append(revision.finished, release.HookEvent(event))
		}
	}
	return revision
}

// decode gives no content for a damaged Secret, which the next revision then replaces.
func (s *Store) decode(number int) (Content, error) {
	labels := s.labels()
	labels["version"] = strconv.Itoa(number)
	found, err := s.helm.Query(labels)
	if err != nil && !errors.Is(err, driver.ErrReleaseNotFound) {
		return Content{}, err
	}
	if len(found) == 0 {
		return Content{}, nil
	}
	return contentOf(found[0].(*release.Release)), nil
}

func contentOf(stored *release.Release) Content {
	if stored.Info == nil || stored.Chart == nil || stored.Chart.Metadata == nil {
		return Content{}
	}
	return Content{
		Chart: stored.Chart.Name(), Version: stored.Chart.Metadata.Version,
		Values: stored.Config, Manifest: stored.Manifest, Notes: stored.Info.Notes, Hooks: stored.Hooks,
	}
}

// Begin stores a render as the pending revision after past.
func (s *Store) Begin(ctx context.Context, past History, rendered *render.Output, isUpgrade bool, now time.Time) (Revision, error) {
	status := common.StatusPendingInstall
	if isUpgrade {
		status = common.StatusPendingUpgrade
	}
	stored := &release.Release{
		Name: s.owner.Release.Name, Namespace: s.owner.Release.Namespace, Version: past.Latest().Number + 1,
		Chart: rendered.Chart, Config: rendered.Values, Manifest: rendered.Manifest, Hooks: rendered.Hooks,
		Info:        &release.Info{FirstDeployed: now, LastDeployed: now, Status: status, Notes: rendered.Notes},
		Labels:      map[string]string{object.ChartLabel: s.owner.Chart},
		ApplyMethod: string(release.ApplyMethodClientSideApply),
	}

	secret := fmt.Sprintf("%s.%s.v%d", storage.HelmStorageType, stored.Name, stored.Version)
	if err := s.helm.Create(secret, stored); err != nil {
		return Revision{}, fmt.Errorf("storing revision %d: %w", stored.Version, err)
	}

	created := object.Metadata(object.Secret)
	if err := s.cluster.Get(ctx, client.ObjectKey{Namespace: stored.Namespace, Name: secret}, created); err != nil {
		return Revision{}, fmt.Errorf("reading revision %d: %w", stored.Version, err)
	}
	revision := describe(*created)
	revision.Content = contentOf(stored)
	return revision, nil
}

// NoteRun records that a revision's hooks for an event have succeeded.
func (s *Store) NoteRun(ctx context.Context, revision Revision, event release.HookEvent) error {
	patch := fmt.Appendf(nil, `{"metadata": {"labels": {%q: "true"}}}`, finishedLabel+string(event))
	return s.cluster.Patch(ctx, s.secretOf(revision), client.RawPatch(types.MergePatchType, patch))
}

// Finish marks a pending revision as deployed.
func (s *Store) Finish(revision Revision) error {
	found, err := s.helm.Get(revision.secret)
	if err != nil {
		return fmt.Errorf("reading revision %d: %w", revision.Number, err)
	}

	stored := found.(*release.Release)
	stored.SetStatus(common.StatusDeployed, "Applied by the operator")
	if err := s.helm.Update(revision.secret, stored); err != nil {
		return fmt.Errorf("storing revision %d: %w", revision.Number, err)
	}
	return nil
}

// Delete removes revisions, oldest first.
func (s *Store) Delete(ctx context.Context, revisions History) error {
	for _, revision := range revisions {
		if err := s.cluster.Delete(ctx, s.secretOf(revision)); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("deleting revision %d: %w", revision.Number, err)
		}
	}
	return nil
}

func (s *Store) secretOf(revision Revision) client.Object {
	secret := object.Metadata(object.Secret)
	secret.Namespace, secret.Name = s.owner.Release.Namespace, revision.secret
	return secret
}
