package trial

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	release "helm.sh/helm/v4/pkg/release/v1"
	"helm.sh/helm/v4/pkg/storage/driver"
	"sigs.k8s.io/yaml"

	"github.com/agones-operator/agones-olm/pkg/install"
	"github.com/agones-operator/agones-olm/pkg/kube"
	"github.com/agones-operator/agones-olm/pkg/render"
	"github.com/agones-operator/agones-olm/pkg/version"
)

const (
	// mostRevisions allows an install and an upgrade several each, as a chart may look up what its last render made.
	mostRevisions = 8
	// stallPatience gives a stalled operator three more tries.
	stallPatience = 8 * time.Second
)

// awaitResource polls the resource, which is nil once it is gone. It ends early if the operator gives up, or goes in circles.
func (s *chartSession) awaitResource(ctx context.Context, what string, check func(*kube.Resource) error) error {
	lastWell := time.Now()
	return s.await(ctx, what, func() error {
		resource, err := kube.Get[kube.Resource](ctx, s.Reader, s.resourceRef())
		if err != nil {
			return err
		}
		if err := s.followHistory(ctx); err != nil {
			return err
		}

		if resource == nil || resource.Holds("Stalled") == nil {
			lastWell = time.Now()
		} else if time.Since(lastWell) > stallPatience {
			return kube.Finalf("%s has stalled: %s", s.resourceRef(), resource.Holds("Stalled").Message)
		}
		return check(resource)
	})
}

func (s *chartSession) checkReady(ctx context.Context, resource *kube.Resource, build *contents) error {
	v, err := version.Parse(build.Version)
	if err != nil {
		return err
	}
	if resource == nil {
		return kube.Finalf("%s is gone", s.resourceRef())
	}
	return install.CheckReady(ctx, s.Cluster, s.cfg, resource, v)
}

func (s *chartSession) awaitReady(ctx context.Context, build *contents) error {
	return s.awaitResource(ctx, "the release", func(resource *kube.Resource) error { return s.checkReady(ctx, resource, build) })
}

func (s *chartSession) awaitRemoval(ctx context.Context) error {
	return s.awaitResource(ctx, "the removal", func(resource *kube.Resource) error {
		if resource == nil {
			return nil
		}
		return errors.Join(kube.Reason(s.resourceRef().String()+" is still there", resource.Ready().Message), resource.ReleaseFailure())
	})
}

// reconcile has the operator go through the release once more, until it is ready. The sign that it has is a field of the
// status, which this takes away and the operator puts back.
func (s *chartSession) reconcile(ctx context.Context) error {
	nudge := kube.Fields{"annotations": kube.Fields{kube.Manager + "/nudge": time.Now().Format(time.RFC3339Nano)}}
	err := errors.Join(
		s.Writer.Patch(ctx, s.resourceRef(), kube.Fields{"status": kube.Fields{"observedGeneration": nil}}, "status"),
		s.Writer.Patch(ctx, s.resourceRef(), kube.Fields{"metadata": nudge}),
	)
	if err != nil {
		return err
	}

	return s.awaitResource(ctx, "the release", func(resource *kube.Resource) error {
		if resource != nil && !resource.ReportsReadiness() {
			return errors.New("the operator has not answered")
		}
		return s.checkReady(ctx, resource, s.to)
	})
}

// settle reconciles until that makes no revision. followHistory sees to it that this ends.
func (s *chartSession) settle(ctx context.Context) error {
	for {
		before := s.history.revision
		if err := s.reconcile(ctx); err != nil || s.history.revision == before {
			return err
		}
	}
}

// history is the release's latest revision that has been seen.
type history struct {
	revision  int
	documents []string
	// changed names the objects in which it differs from the one seen before.
	changed string
}

func (s *chartSession) storedRevisions(ctx context.Context) ([]kube.Header, error) {
	stored, err := s.Reader.Headers(ctx, kube.Secrets, "owner=helm,name="+s.cfg.Chart.Name)
	return slices.DeleteFunc(stored, func(h kube.Header) bool { return h.Namespace != s.cfg.API.Namespace }), err
}

func (s *chartSession) followHistory(ctx context.Context) error {
	stored, err := s.storedRevisions(ctx)
	if err != nil {
		return err
	}

	for _, secret := range stored {
		if number, _ := strconv.Atoi(secret.Labels["version"]); number > s.history.revision {
			found, err := driver.NewSecrets(s.clients.CoreV1().Secrets(secret.Namespace)).Get(secret.Name)
			if err != nil {
				return err
			}
			s.history = s.history.next(number, found.(*release.Release).Manifest)
		}
	}
	if s.history.revision > mostRevisions {
		return kube.Finalf("the release never settles: it is at revision %d, and the last one changes %s", s.history.revision, s.history.changed)
	}
	return nil
}

func (h history) next(revision int, manifest string) history {
	next := history{revision: revision}
	var changed []string
	for document := range render.SplitDocuments(manifest) {
		document = strings.TrimSpace(document)
		next.documents = append(next.documents, document)

		var object kube.Header
		if h.revision > 0 && !slices.Contains(h.documents, document) && yaml.Unmarshal([]byte(document), &object) == nil {
			changed = append(changed, fmt.Sprint(object.Kind, " ", object.Name))
		}
	}
	next.changed = strings.Join(changed, ", ")
	return next
}
