package trial

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/agones-operator/agones-olm/pkg/install"
	"github.com/agones-operator/agones-olm/pkg/kube"
)

// subscriber has OLM run an operator.
type subscriber struct {
	cluster
	subscription       install.Subscription
	namespace, channel string
	running            *contents
}

func (s *subscriber) install(ctx context.Context, build *contents) error {
	s.running = build
	return s.subscription.Start(ctx, s.channel, build.csv)
}

func (s *subscriber) upgrade(ctx context.Context, build *contents) error {
	s.running = build
	return s.subscription.Move(ctx, build.csv.Name)
}

func (s *subscriber) restart(ctx context.Context) error {
	for _, deployment := range s.running.csv.Spec.InstallStrategy.StrategySpec.DeploymentSpecs {
		itsPods := kube.Pods.In(s.namespace).Labelled(metav1.FormatLabelSelector(deployment.Spec.Selector))
		pods, err := kube.List[kube.Header](ctx, s.Reader, itsPods)
		if err != nil {
			return err
		}
		for _, pod := range pods {
			if err := s.Remove(ctx, kube.Pods.RefOf(&pod)); err != nil {
				return err
			}
		}
	}
	return s.Waiter.Until(ctx, "the operator", func() error { return s.subscription.CheckRunning(ctx, s.running.csv.Name) })
}

func (s *subscriber) remove(ctx context.Context) error {
	return s.subscription.Remove(ctx, s.running.csv)
}

// check has nothing to add to what the waits find.
func (*subscriber) check() error { return nil }

// logs gives those of the namespace's pods, as far as they can be had.
func (s *subscriber) logs(ctx context.Context) map[string][]byte {
	logs := map[string][]byte{}
	pods, _ := kube.List[corev1.Pod](ctx, s.Reader, kube.Pods.In(s.namespace))
	for _, pod := range pods {
		for _, container := range pod.Spec.Containers {
			request := s.clients.CoreV1().Pods(s.namespace).GetLogs(pod.Name, &corev1.PodLogOptions{Container: container.Name, TailLines: new(int64(10_000))})
			log, err := request.DoRaw(ctx)
			if err != nil {
				log = []byte(err.Error() + "\n")
			}
			logs[pod.Name+"."+container.Name+".log"] = log
		}
	}
	return logs
}
