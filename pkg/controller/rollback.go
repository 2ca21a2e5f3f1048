package controller

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/release/common"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/agones-operator/agones-olm/pkg/apply"
	"github.com/agones-operator/agones-olm/pkg/render"
)

// A rollback deploys an earlier revision's objects again, as a new revision. It never edits the spec, which may be a
// GitOps tool's. Instead it sets the present request aside, by putting its id into RollbackAnnotation. The next edit or
// version has another id, and so ends the rollback.

// RollbackAnnotation is "true" where somebody asks for a rollback.
const RollbackAnnotation = "agones-olm/rollback"

// isSetAside brings the annotation up to date, and reports whether a rollback holds.
func (i *installation) isSetAside(ctx context.Context, res *resource, past history) (bool, error) {
	given, isAnnotated := res.GetAnnotations()[RollbackAnnotation]
	hasTarget := past.LastReady(res.asked.id).Number > 0

	switch {
	case given == res.asked.id && hasTarget:
		return true, nil
	case res.isSet(RollbackAnnotation) && hasTarget:
		return true, i.setAside(ctx, res, "a rollback was asked for")
	case res.isSet(RollbackAnnotation):
		i.event(res, corev1.EventTypeWarning, "RollbackRefused", "no earlier revision has been ready")
	}

	meta.RemoveStatusCondition(&res.status.Conditions, rolledBack)
	if !isAnnotated {
		return false, nil
	}
	return false, res.annotate(ctx, RollbackAnnotation, "")
}

func (i *installation) setAside(ctx context.Context, res *resource, cause string) error {
	res.set(metav1.Condition{Type: rolledBack, Status: metav1.ConditionTrue, Reason: applying, Message: cause})
	if err := res.save(ctx); err != nil {
		return err
	}
	return res.annotate(ctx, RollbackAnnotation, res.asked.id)
}

// takeBackEdit sets aside an edit whose pods have never been ready, where the chart's config allows that.
func (i *installation) takeBackEdit(ctx context.Context, res *resource, past history, reached result) (result, error) {
	target := past.LastReady("")
	if !i.Chart.Settings.TakesBackEdits || !reached.arePodsStuck || target.Number == 0 || target.request == res.asked.id {
		return reached, nil
	}
	good, err := i.store.decode(target.Number)
	if err != nil || good.Version != i.Chart.Version() {
		return reached, err
	}
	return result{again: true}, i.setAside(ctx, res, "the edit was taken back, since there was no progress for "+strings.Join(reached.stuck, "; "))
}

// holdRollback takes the place of the upgrade while the request is set aside.
func (i *installation) holdRollback(ctx context.Context, res *resource, past history) (result, error) {
	reached, err := i.rollBack(ctx, res, past)
	if err != nil {
		return reached, releaseFailure(fmt.Errorf("rolling back: %w", err), upgradeError)
	}
	if !reached.stops() {
		reached, err = i.correctDrift(ctx, res, past)
	}
	reached.rollback = noteRollback(res, reached)
	return reached, err
}

// rollBack is done when the latest revision is deployed, and is a copy of the last that was ready.
func (i *installation) rollBack(ctx context.Context, res *resource, past history) (result, error) {
	latest, target := past.Latest(), past.LastReady(res.asked.id)
	switch {
	case latest.request == target.request && latest.IsDeployed():
		return result{}, nil
	case latest.request == target.request && latest.IsPending():
		return i.resume(ctx, res, past)
	}

	stored, err := i.store.load(target.Number)
	if err != nil {
		return result{}, err
	}
	good := contentOf(stored)
	if good.Chart == "" {
		return result{}, refusal{fmt.Errorf("revision %d is damaged, so there is none to go back to", target.Number)}
	}
	good.Manifest, err = i.withPresentTrust(good.Manifest, latest.Manifest)
	if err != nil {
		return result{}, err
	}
	// The copy counts as having been ready, so that the rollback holds once the original is trimmed.
	wasReady := progress{finished: []step{becameReady}}
	return i.begin(ctx, res, past, revision{Status: common.StatusPendingRollback, content: good, request: target.request, progress: wasReady}, stored.Chart)
}

// withPresentTrust returns an old manifest, less what would bring back a replaced key or a removed CA.
func (i *installation) withPresentTrust(old, present string) (string, error) {
	presentDocuments, err := i.documentsOf(present)
	if err != nil {
		return "", err
	}
	documents, err := i.documentsOf(old)
	if err != nil {
		return "", err
	}

	for _, now := range presentDocuments {
		at := slices.IndexFunc(documents, func(d document) bool { return apply.RefOf(d.object) == apply.RefOf(now.object) })
		switch isState := i.isStateSecret(now.object); {
		case at < 0 && isState:
			documents = append(documents, now)
		case at < 0:
		case isState || !apply.SameCertificates(documents[at].object, now.object):
			documents[at] = now
		}
	}

	var manifest strings.Builder
	for _, d := range documents {
		manifest.WriteString("---\n" + d.text)
	}
	return manifest.String(), nil
}

// document is an object with its text in a manifest of ours, which has one to a document.
type document struct {
	object *apply.Object
	text   string
}

func (i *installation) documentsOf(manifest string) ([]document, error) {
	var documents []document
	for text := range render.SplitDocuments(manifest) {
		parsed, err := i.parse(text, nil)
		if err != nil {
			return nil, err
		}
		for _, o := range parsed.objects {
			documents = append(documents, document{o, text})
		}
	}
	return documents, nil
}

// noteRollback has the condition's reason say whether the earlier revision runs again, and returns why it is wanted.
func noteRollback(res *resource, reached result) string {
	condition := metav1.Condition{Type: rolledBack, Status: metav1.ConditionTrue, Reason: rolledOut, Message: "a rollback was asked for"}
	if noted := meta.FindStatusCondition(res.status.Conditions, rolledBack); noted != nil {
		condition.Message = noted.Message
	}
	if reached.stops() || len(reached.awaited) > 0 {
		condition.Reason = rollingOut
	}
	res.set(condition)
	return condition.Message
}
