package trial

import (
	"context"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/agones-operator/agones-olm/pkg/guard"
	"github.com/agones-operator/agones-olm/pkg/kube"
)

// cluster is a connection, with the clients for what is no plain object.
type cluster struct {
	kube.Cluster
	clients    kubernetes.Interface
	kubernetes string
}

func connect(config *rest.Config, timeout time.Duration, say func(string)) (cluster, error) {
	connection, err := kube.Connect(config, timeout, say)
	if err != nil {
		return cluster{}, err
	}
	clients, err := kubernetes.NewForConfig(config)
	if err != nil {
		return cluster{}, err
	}
	server, err := clients.Discovery().ServerVersion()
	if err != nil {
		return cluster{}, fmt.Errorf("asking the cluster for its version: %w", err)
	}
	return cluster{Cluster: connection, clients: clients, kubernetes: server.GitVersion}, nil
}

// ensureNamespace reports whether it had to make it.
func (c cluster) ensureNamespace(ctx context.Context, name string) (bool, error) {
	namespace := kube.NewObject(kube.Namespaces, &kube.Header{ObjectMeta: metav1.ObjectMeta{Name: name}})
	if exists, err := c.Reader.Exists(ctx, namespace.Ref); exists || err != nil {
		return false, err
	}
	return true, c.Writer.Apply(ctx, namespace)
}

// discard deletes objects past their finalizers and the operator's policy, since what set those no longer runs.
func (c cluster) discard(ctx context.Context, refs ...kube.Ref) error {
	for _, ref := range refs {
		metadata := kube.Fields{"finalizers": nil}
		if ref.API == kube.CRDs || ref.API == kube.Namespaces {
			metadata = kube.Fields{"annotations": kube.Fields{guard.AllowDeletion: "true"}}
		}
		if err := kube.IgnoreNotFound(c.Writer.Patch(ctx, ref, kube.Fields{"metadata": metadata})); err != nil {
			return err
		}
		if err := c.Remove(ctx, ref); err != nil {
			return err
		}
	}
	return nil
}

// runner makes a bundle's operator run. It is OLM, or a process of this machine.
type runner interface {
	install(context.Context, *contents) error
	upgrade(context.Context, *contents) error
	// restart returns once the operator from before is gone.
	restart(context.Context) error
	// remove leaves the CRDs.
	remove(context.Context) error
	// check gives a fault that no wait will mend.
	check() error
	// logs gives files by their names.
	logs(context.Context) map[string][]byte
}

// session is one case on one cluster.
type session struct {
	cluster
	ends
	operator runner
	// objects stand for those of the operator's users.
	objects []userObject
	// made is what the case must delete again, oldest first.
	made  []kube.Ref
	notes []string
}

func (s *session) note(format string, args ...any) {
	s.notes = append(s.notes, fmt.Sprintf(format, args...))
}

// await is Waiter.Until, which also ends when the operator is found at fault.
func (s *session) await(ctx context.Context, what string, check func() error) error {
	return s.Waiter.Until(ctx, what, func() error {
		if err := s.operator.check(); err != nil {
			return kube.Finalf("%w", err)
		}
		return check()
	})
}

func (s *session) install(ctx context.Context) error { return s.operator.install(ctx, s.from) }

// cleanUp deletes every object of the bundle's CRDs, and what else the case has made so far.
func (s *session) cleanUp(ctx context.Context) error {
	made := s.made
	s.made, s.objects = nil, nil
	for _, api := range s.to.apis {
		found, err := s.Reader.Headers(ctx, api, "")
		if err != nil {
			return err
		}
		for _, o := range found {
			made = append(made, api.RefOf(&o))
		}
	}

	slices.Reverse(made)
	return s.discard(ctx, made...)
}
