package controller

import (
	"context"
	"errors"
	"slices"

	"helm.sh/helm/v4/pkg/release/common"
	release "helm.sh/helm/v4/pkg/release/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/events"
	"k8s.io/component-helpers/auth/rbac/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/agones-operator/agones-olm/pkg/apply"
	"github.com/agones-operator/agones-olm/pkg/render"
)

// Trial is one operator with one spec.
type Trial struct {
	Chart *render.Chart
	// Rules are the operator's permissions throughout the cluster.
	Rules []rbacv1.PolicyRule
	Spec  map[string]any
}

// Outcome is what a Trial would do after those before it.
type Outcome struct {
	Changes []ObjectChange
	// Hooks are those that would run, in order.
	Hooks []string
	// Warnings are the messages of the conditions that need a person's attention.
	Warnings []string
	// Refusal is why nothing would change, with every cause that was found.
	Refusal error
}

// previewing is how a preview's plan differs from the operator's own.
type previewing struct {
	// expected are objects that will be there by then.
	expected []*apply.Object
	// adopts takes objects that no Helm release has marked for the release's.
	adopts bool
}

// Preview takes a resource, which need not exist, through each trial as the operator would. Every write is a dry run.
// It ends at the first refusal.
func Preview(ctx context.Context, config *rest.Config, subject *apply.Object, adopts bool, trials []Trial) ([]Outcome, error) {
	env, err := newEnvironment(Settings{Chart: trials[0].Chart}, config, client.Options{DryRun: new(true)})
	if err != nil {
		return nil, err
	}
	env.events = &events.FakeRecorder{}
	p := preview{environment: env, subject: subject.DeepCopy(), results: map[apply.Ref]*apply.Object{}}
	if err := p.start(ctx, adopts); err != nil {
		return nil, err
	}

	var outcomes []Outcome
	for _, trial := range trials {
		outcome, err := p.try(ctx, trial)
		isVerdict := isRefusal(err) && !isPassing(err)
		if err != nil && !isVerdict {
			return nil, p.mask.hideError(err)
		}
		outcome.Refusal = p.mask.hideError(err)
		outcomes = append(outcomes, outcome)
		if err != nil {
			break
		}
	}
	return outcomes, nil
}

// preview is a cluster as the trials so far would leave it.
type preview struct {
	environment
	previewing
	subject *apply.Object
	past    history
	// results has the objects that would have changed. One that would be gone is nil.
	results map[apply.Ref]*apply.Object
	// mask covers every spec so far, since a diff also shows what goes.
	mask mask
}

func (p *preview) start(ctx context.Context, adopts bool) error {
	p.adopts = adopts
	if p.subject.GetUID() == "" {
		p.subject.SetUID("00000000-0000-0000-0000-000000000000")
	}
	namespace := &apply.Object{}
	namespace.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("Namespace"))
	namespace.SetName(p.subject.GetNamespace())
	p.expected = []*apply.Object{namespace}

	res, err := newResource(p.subject, p.cluster)
	if err != nil {
		return err
	}
	p.mask = p.readRequest(ctx, res).mask
	p.past, err = newInstallation(p.environment, res).store.Read(ctx)
	return err
}

func (p *preview) try(ctx context.Context, trial Trial) (Outcome, error) {
	p.Chart = trial.Chart
	p.permissions = &permissions{cluster: p.cluster, ask: p.askFor(trial.Rules)}
	p.subject.Object["spec"] = trial.Spec
	res, err := newResource(p.subject, p.cluster)
	if err != nil {
		return Outcome{}, err
	}
	res.asked = p.readRequest(ctx, res)
	p.mask = slices.Concat(p.mask, res.asked.mask).sorted()

	i := newInstallation(p.environment, res)
	i.preview = p.previewing
	next, err := i.nextRevision(ctx, res, p.past)
	if err != nil {
		return Outcome{}, refusal{err}
	}
	if p.past.Latest().IsDeployed() && p.past.Latest().rendersAs(next.content) {
		next.progress = hooksDone
	}
	planned, refused := i.plan(ctx, res, p.past, next)
	if refused != nil {
		refused = refusal{refused}
	}

	removed, err := i.wouldRemove(ctx, res, planned)
	if err != nil {
		return Outcome{}, errors.Join(refused, err)
	}
	outcome := Outcome{Changes: p.changesOf(i, planned.changes, removed), Hooks: hooksOf(res, next, planned), Warnings: warningsOf(res)}
	if res.asked.Suspend {
		outcome.Warnings = append(outcome.Warnings, "the operator is suspended, and does this once it is resumed")
	}

	next.Number, next.Status = p.past.Latest().Number+1, common.StatusDeployed
	p.past = append(p.past, next)
	return outcome, refused
}

// askFor also accepts what an administrator has granted the operator's account besides.
func (p *preview) askFor(rules []rbacv1.PolicyRule) question {
	account := "system:serviceaccount:" + p.subject.GetNamespace() + ":" + p.Chart.Settings.Package
	return func(ctx context.Context, right authorizationv1.ResourceAttributes) (bool, error) {
		needed := rbacv1.PolicyRule{Verbs: []string{right.Verb}, APIGroups: []string{right.Group}, Resources: []string{right.Resource}}
		if isCovered, _ := validation.Covers(rules, []rbacv1.PolicyRule{needed}); isCovered {
			return true, nil
		}
		review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{User: account, ResourceAttributes: &right}}
		err := p.cluster.Create(ctx, review)
		return review.Status.Allowed, err
	}
}

func (i *installation) wouldRemove(ctx context.Context, res *resource, p plan) ([]*apply.Object, error) {
	kept, err := i.keepWhatIsNeeded(ctx, res, p.obsolete, p.refs(), p.known())
	if err != nil {
		return nil, err
	}
	return i.applier.Prunable(ctx, without(p.obsolete, kept))
}

func hooksOf(res *resource, next revision, p plan) []string {
	var names []string
	before, after, _ := next.events()
	for _, event := range []release.HookEvent{before, after} {
		if next.has(step(event)) || res.isSet(skipHooksAnnotation) {
			continue
		}
		for _, o := range p.hooks.For(event).Objects() {
			names = append(names, string(event)+" "+apply.RefOf(o).String())
		}
	}
	return names
}

func warningsOf(res *resource) []string {
	var messages []string
	for _, condition := range res.status.Conditions {
		if condition.Type == objectsKept || condition.Type == unknownValues {
			messages = append(messages, condition.Message)
		}
	}
	return messages
}
