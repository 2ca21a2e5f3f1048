package trial

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedauthorization "k8s.io/client-go/kubernetes/typed/authorization/v1"
	"k8s.io/client-go/rest"
	"k8s.io/component-helpers/auth/rbac/validation"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/controlplane"
	"github.com/agones-operator/agones-olm/pkg/install"
	"github.com/agones-operator/agones-olm/pkg/kube"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// install gives the operator exactly its CSV's permissions.
func (c *localCluster) install(ctx context.Context, build *contents) error {
	v, err := version.Parse(build.Version)
	if err != nil {
		return err
	}
	if oldest, err := version.ParseUpstream(build.csv.Spec.MinKubeVersion); err == nil {
		if server, err := version.ParseUpstream(c.kubernetes); err == nil && server.Line().Compare(oldest.Line()) < 0 {
			return fmt.Errorf("it needs Kubernetes %s, and this kube-apiserver is of %s. Name a newer one in KUBEBUILDER_ASSETS", oldest.Line(), server.Line())
		}
	}
	objects, err := install.Objects(c.cfg, v, &bundle.Bundle{CSV: build.csv, Files: build.files})
	if err != nil {
		return err
	}

	if err := c.putCRDs(ctx, build); err != nil {
		return err
	}
	if err := c.Writer.Apply(ctx, objects...); err != nil {
		return err
	}
	c.running = build
	if err := c.awaitPermissions(ctx); err != nil {
		return err
	}
	return c.start(ctx)
}

func (c *localCluster) upgrade(ctx context.Context, build *contents) error {
	if err := c.remove(ctx); err != nil {
		return err
	}
	return c.install(ctx, build)
}

func (c *localCluster) restart(ctx context.Context) error {
	if err := c.remove(ctx); err != nil {
		return err
	}
	return c.start(ctx)
}

// remove also spares the next operator the wait for this one's lease.
func (c *localCluster) remove(ctx context.Context) error {
	c.process.Stop()
	c.process = nil
	return c.Writer.Delete(ctx, kube.Leases.Named(c.cfg.API.Namespace, c.cfg.Package))
}

func (c *localCluster) pod() corev1.PodSpec {
	return c.running.csv.Spec.InstallStrategy.StrategySpec.DeploymentSpecs[0].Spec.Template.Spec
}

// awaitPermissions waits for the server's cache of roles, so that any refusal from then on is the CSV's fault.
func (c *localCluster) awaitPermissions(ctx context.Context) error {
	namespace, strategy := c.cfg.API.Namespace, c.running.csv.Spec.InstallStrategy.StrategySpec
	asOperator := rest.CopyConfig(c.Config)
	asOperator.Impersonate.UserName = "system:serviceaccount:" + namespace + ":" + c.pod().ServiceAccountName
	client, err := typedauthorization.NewForConfig(asOperator)
	if err != nil {
		return err
	}

	return c.Waiter.Until(ctx, "the operator's permissions", func() error {
		question := &authorizationv1.SelfSubjectRulesReview{Spec: authorizationv1.SelfSubjectRulesReviewSpec{Namespace: namespace}}
		answer, err := client.SelfSubjectRulesReviews().Create(ctx, question, metav1.CreateOptions{})
		if err != nil {
			return err
		}
		var held []rbacv1.PolicyRule
		for _, rule := range answer.Status.ResourceRules {
			held = append(held, rbacv1.PolicyRule{Verbs: rule.Verbs, APIGroups: rule.APIGroups, Resources: rule.Resources, ResourceNames: rule.ResourceNames})
		}
		for _, rule := range answer.Status.NonResourceRules {
			held = append(held, rbacv1.PolicyRule{Verbs: rule.Verbs, NonResourceURLs: rule.NonResourceURLs})
		}

		for _, permission := range slices.Concat(strategy.ClusterPermissions, strategy.Permissions) {
			if covered, lacking := validation.Covers(held, permission.Rules); !covered {
				return fmt.Errorf("the server does not grant %v yet", lacking[0])
			}
		}
		return nil
	})
}

// start runs the image's program as the Deployment would, but with no port open.
func (c *localCluster) start(ctx context.Context) error {
	namespace, container := c.cfg.API.Namespace, c.pod().Containers[0]
	token, err := c.clients.CoreV1().ServiceAccounts(namespace).CreateToken(ctx, c.pod().ServiceAccountName, &authenticationv1.TokenRequest{}, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	kubeconfig := filepath.Join(c.dir, "operator.kubeconfig")
	if err := c.server.WriteKubeconfig(kubeconfig, token.Status.Token); err != nil {
		return err
	}

	cmd, err := c.images.command(c.running.Build)
	if err != nil {
		return err
	}
	cmd.Args = slices.Concat(cmd.Args, container.Args,
		[]string{"--leader-election-namespace=" + namespace, "--metrics-bind-address=0", "--health-probe-bind-address=0"})
	// In a cluster it trades time for memory, which is the wrong way round here.
	cmd.Env = []string{"KUBECONFIG=" + kubeconfig, "GOGC=300"}
	for _, variable := range container.Env {
		if from := variable.ValueFrom; from != nil && from.FieldRef != nil && from.FieldRef.FieldPath == "metadata.namespace" {
			variable.Value = namespace
		}
		cmd.Env = append(cmd.Env, variable.Name+"="+variable.Value)
	}
	c.process, err = controlplane.Run(cmd, c.operatorLog())
	return err
}

func (c *localCluster) operatorLog() string {
	return filepath.Join(c.dir, "operator-"+c.running.Version+".log")
}

// check reads the log too, because a watch or an event that is refused shows nowhere else.
func (c *localCluster) check() error {
	if c.process == nil {
		return c.server.Check()
	}
	log, err := os.ReadFile(c.operatorLog())
	for line := range bytes.Lines(log) {
		if bytes.Contains(line, []byte(forbidden)) {
			return fmt.Errorf("the operator lacks a permission: %s", refusalIn(line))
		}
	}
	return cmp.Or(err, c.process.Check(), c.server.Check())
}

// forbidden is in the server's refusal of a ServiceAccount, as a JSON log spells it.
const forbidden = `forbidden: User \"system:serviceaccount:`

// refusalIn returns the field of a log's line that has the refusal.
func refusalIn(line []byte) string {
	var fields map[string]any
	_ = json.Unmarshal(line, &fields) // the whole line will do
	for _, value := range fields {
		if text, _ := value.(string); strings.Contains(text, "forbidden: User") {
			return text
		}
	}
	return string(line)
}
