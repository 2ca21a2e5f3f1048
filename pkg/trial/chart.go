package trial

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/kube"
	"github.com/agones-operator/agones-olm/pkg/operator"
)

// chartSession is the session of an operator that this tool has made of a chart.
type chartSession struct {
	*session
	cfg *config.Config
	// smoke is empty where no pod runs.
	smoke []config.SmokeStep

	history history
	secrets []secretValue
}

func (s *chartSession) test(ctx context.Context, c Case) (Result, error) {
	example, profiles, err := s.profiles(ctx)
	if err != nil {
		return c.result(Skipped), err
	}

	steps := []step{
		{"install the operator " + s.from.Version, s.install},
		{"install the example", func(ctx context.Context) error { return s.installExample(ctx, example) }},
		{"create objects of the chart's CRDs", s.createChartObjects},
	}
	if len(s.smoke) > 0 {
		steps = append(steps, step{"run the smoke test", s.runSmokeTest})
	}
	if s.isUpgrade() {
		steps = append(steps, step{"upgrade", s.upgrade}, step{"keep the objects", s.checkObjectsFit})
	} else {
		steps = append(steps, step{"settle", s.settle}, step{"restart", s.restart})
	}
	steps = append(steps, step{"keep certificates and passwords", s.checkSecrets})
	if len(s.smoke) > 0 {
		steps = append(steps, step{"keep what the smoke test made", s.endSmokeTest})
	}
	steps = append(steps, step{"remove the release", s.remove})

	for _, p := range profiles {
		steps = append(steps, step{"apply the profile " + p.Name, func(ctx context.Context) error { return s.tryProfile(ctx, p) }})
	}
	return s.run(ctx, c, append(steps, step{"remove the operator", s.operator.remove}))
}

func (s *chartSession) resourceRef() kube.Ref {
	return kube.OwnAPI(s.cfg).Named(s.cfg.API.Namespace, s.cfg.Chart.Name)
}

func (s *chartSession) createResource(ctx context.Context, values config.Values) error {
	s.history = history{}
	return s.Writer.Apply(ctx, kube.NewObject(kube.OwnAPI(s.cfg), operator.Resource(s.cfg, values)))
}

// installExample takes the example of the build that it installs, since today's config may have one that needs a later chart.
func (s *chartSession) installExample(ctx context.Context, example profile) error {
	examples, err := s.from.examples()
	if err != nil {
		return err
	}
	for _, each := range examples {
		if each.GetKind() == s.cfg.API.Kind {
			example.Values, _ = each.Object["spec"].(map[string]any)
		}
	}

	if err := s.provideFor(ctx, example); err != nil {
		return err
	}
	if err := s.createResource(ctx, example.Values); err != nil {
		return err
	}
	return s.awaitReady(ctx, s.from)
}

func (s *chartSession) createChartObjects(ctx context.Context) error {
	return s.createObjects(ctx, metav1.NamespaceDefault, s.cfg.API.Kind)
}

// restart has a new process render the chart, which must come out as before.
func (s *chartSession) restart(ctx context.Context) error {
	before := s.history.revision
	if err := s.rememberSecrets(ctx); err != nil {
		return err
	}
	if err := s.operator.restart(ctx); err != nil {
		return err
	}
	if err := s.reconcile(ctx); err != nil {
		return err
	}
	if s.history.revision != before {
		return fmt.Errorf("the release does not settle: a restart has made a revision, which changes %s", s.history.changed)
	}
	return nil
}

func (s *chartSession) upgrade(ctx context.Context) error {
	if err := s.rememberSecrets(ctx); err != nil {
		return err
	}
	if err := s.operator.upgrade(ctx, s.to); err != nil {
		return err
	}
	if err := s.reconcile(ctx); err != nil {
		return err
	}
	return s.settle(ctx)
}

func (s *chartSession) remove(ctx context.Context) error {
	if err := s.Writer.Delete(ctx, s.resourceRef()); err != nil {
		return err
	}
	if err := s.awaitRemoval(ctx); err != nil {
		return err
	}
	if err := s.checkObjectsStay(ctx); err != nil {
		return err
	}
	if err := s.checkLeftovers(ctx); err != nil {
		return err
	}
	return s.cleanUp(ctx)
}
