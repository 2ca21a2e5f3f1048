//go:build real

package verdicts

import (
	"cmp"
	"fmt"
	"slices"
	"testing"
	"time"

	olmv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/agones-operator/agones-olm/test/harness"
)

const (
	source = "trials"
	atOnce = 10

	// OLM complains on the way to every install, and retries most faults for ever. So a trial counts as refused once
	// OLM has stuck to one complaint for a while; and for much longer, where that verdict would go against ours.
	stuck       = 10 * time.Second
	longStuck   = 60 * time.Second
	longSilence = 2 * time.Minute
)

// run installs each trial in a namespace of its own, and judges how that ends.
func run(t *testing.T, trials []*trial) {
	dir, catalog := t.TempDir(), t.TempDir()
	var waiting []*trial
	for _, tr := range trials {
		tr.prepare(t, dir, catalog)
		if tr.complaint == "" {
			waiting = append(waiting, tr)
		} else {
			tr.agreement = tr.judge(t)
		}
	}

	c := startCluster(t, catalog)
	var running []*install
	for len(waiting)+len(running) > 0 {
		for len(running) < atOnce && len(waiting) > 0 {
			running = append(running, subscribe(t, c, waiting[0]))
			waiting = waiting[1:]
		}

		time.Sleep(time.Second)
		seen := observe(t, c)
		running = slices.DeleteFunc(running, func(i *install) bool { return i.advance(t, c, seen[i.pkg]) })
	}
}

func startCluster(t *testing.T, catalog string) *harness.Cluster {
	c := harness.NewCluster(t)
	// OLM allows itself five requests a second, and would spend most of them on looking at each namespace again.
	c.StartOLM(t, "--interval=10m")

	// Otherwise each CSV for all namespaces is copied into those of all other trials.
	c.Put(t, "", olmv1.OLMConfig{
		TypeMeta:   metav1.TypeMeta{APIVersion: olmv1.GroupVersion.String(), Kind: "OLMConfig"},
		ObjectMeta: metav1.ObjectMeta{Name: "cluster"},
		Spec:       olmv1.OLMConfigSpec{Features: &olmv1.Features{DisableCopiedCSVs: new(true)}},
	})
	c.Put(t, harness.OLMNamespace, v1alpha1.CatalogSource{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.SchemeGroupVersion.String(), Kind: v1alpha1.CatalogSourceKind},
		ObjectMeta: metav1.ObjectMeta{Name: source},
		Spec:       v1alpha1.CatalogSourceSpec{SourceType: v1alpha1.SourceTypeGrpc, Address: c.ServeCatalogFolder(t, catalog)},
	})

	harness.Eventually(t, "OLM to reach the catalog", func() error {
		got, err := harness.Get[v1alpha1.CatalogSource](c, harness.CatalogSources, harness.OLMNamespace, source)
		if err != nil {
			return err
		}
		if state := got.Status.GRPCConnectionState; state == nil || state.LastObservedState != "READY" {
			return fmt.Errorf("the connection is %v", state)
		}
		return nil
	})
	return c
}

// install is a trial that OLM is working on.
type install struct {
	*trial
	// since is when OLM began to say what it says now.
	since, nudged time.Time
	last          state
	// made counts OLM's objects. While that grows, it is at work, as on the first version of an upgrade.
	made int
}

func subscribe(t *testing.T, c *harness.Cluster, tr *trial) *install {
	name := metav1.ObjectMeta{Name: tr.pkg}
	group := olmv1.OperatorGroup{
		TypeMeta:   metav1.TypeMeta{APIVersion: olmv1.GroupVersion.String(), Kind: olmv1.OperatorGroupKind},
		ObjectMeta: name,
	}
	if slices.Contains(tr.modes, v1alpha1.InstallMode{Type: v1alpha1.InstallModeTypeOwnNamespace, Supported: true}) {
		group.Spec.TargetNamespaces = []string{tr.pkg}
	}

	// With automatic approval, an upgrade would not wait for the first version to run.
	approval := v1alpha1.ApprovalAutomatic
	if len(tr.csvs) > 1 {
		approval = v1alpha1.ApprovalManual
	}

	c.CreateNamespace(t, tr.pkg)
	c.Put(t, tr.pkg, group)
	c.Put(t, tr.pkg, v1alpha1.Subscription{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.SchemeGroupVersion.String(), Kind: v1alpha1.SubscriptionKind},
		ObjectMeta: name,
		Spec: &v1alpha1.SubscriptionSpec{
			CatalogSource: source, CatalogSourceNamespace: harness.OLMNamespace,
			Package: tr.pkg, Channel: channel, StartingCSV: tr.csvs[0], InstallPlanApproval: approval,
		},
	})
	return &install{trial: tr, since: time.Now()}
}

// advance approves what is due, and reports whether the trial has ended.
func (i *install) advance(t *testing.T, c *harness.Cluster, seen *namespace) (ended bool) {
	if seen == nil {
		return false
	}
	for _, plan := range seen.plans {
		due := slices.Contains(plan.Spec.ClusterServiceVersionNames, i.csvs[0]) || seen.stateOf(i.csvs[0]).installed
		if due && !plan.Spec.Approved && plan.Status.Phase == v1alpha1.InstallPlanPhaseRequiresApproval {
			c.Patch(t, harness.InstallPlans, i.pkg, plan.Name, "spec: {approved: true}")
		}
	}

	now := seen.stateOf(i.csvs[len(i.csvs)-1])
	made := len(seen.plans) + len(seen.csvs) + len(seen.deployments)
	if now != i.last || made > i.made {
		i.last, i.made, i.since = now, max(made, i.made), time.Now()
	}
	if !now.installed && time.Since(i.since) < i.patience() {
		i.nudge(t, c)
		return false
	}

	if !now.installed {
		i.complaint = cmp.Or(now.complaint, "OLM stopped without a word")
	}
	i.agreement = i.judge(t)
	i.withdraw(t, c)
	return true
}

// nudge has a silent OLM look again. Where it has missed an event, it would otherwise wait out its interval.
func (i *install) nudge(t *testing.T, c *harness.Cluster) {
	if i.last.complaint != "" || time.Since(i.since) < stuck || time.Since(i.nudged) < stuck {
		return
	}
	i.nudged = time.Now()
	c.Patch(t, harness.Subscriptions, i.pkg, i.pkg, fmt.Sprintf("metadata: {annotations: {nudged: '%d'}}", i.nudged.Unix()))
}

func (i *install) patience() time.Duration {
	switch {
	case i.last.complaint == "":
		return longSilence
	case i.weRefuse():
		return stuck
	}
	return longStuck
}

// withdraw ends OLM's retries.
func (i *install) withdraw(t *testing.T, c *harness.Cluster) {
	for _, resource := range []schema.GroupVersionResource{harness.Subscriptions, harness.InstallPlans, harness.CSVs} {
		harness.Check(t, c.Dynamic.Resource(resource).Namespace(i.pkg).DeleteCollection(t.Context(), metav1.DeleteOptions{}, metav1.ListOptions{}))
	}
}
