//go:build real

package harness

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/operator-framework/api/crds"
	olmv1 "github.com/operator-framework/api/pkg/operators/v1"
	olmv1alpha1 "github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// OLMNamespace holds the catalogs that every namespace can subscribe to.
const OLMNamespace = "olm"

// OLM's resources.
var (
	CatalogSources = olmv1alpha1.SchemeGroupVersion.WithResource("catalogsources")
	Subscriptions  = olmv1alpha1.SchemeGroupVersion.WithResource("subscriptions")
	InstallPlans   = olmv1alpha1.SchemeGroupVersion.WithResource("installplans")
	CSVs           = olmv1alpha1.SchemeGroupVersion.WithResource("clusterserviceversions")
)

// StartOLM runs OLM's two operators until the test ends. The flags are for the one that resolves and installs.
func (c *Cluster) StartOLM(t testing.TB, catalogFlags ...string) {
	t.Helper()
	c.PutCRDs(t, crds.CatalogSource(), crds.ClusterServiceVersion(), crds.InstallPlan(), crds.OLMConfig(),
		crds.Operator(), crds.OperatorCondition(), crds.OperatorGroup(), crds.Subscription())
	c.runOLM(t, "", catalogFlags...)
}

// StartOLMFrom is StartOLM for the version in a Platform's folder.
func (c *Cluster) StartOLMFrom(t testing.TB, platform string) {
	t.Helper()
	c.applyCRDs(t, platform)
	c.runOLM(t, platform)
}

// runOLM finds the programs on PATH if dir is empty.
func (c *Cluster) runOLM(t testing.TB, dir string, catalogFlags ...string) {
	t.Helper()
	c.CreateNamespace(t, OLMNamespace)

	c.serve(t, filepath.Join(dir, "olm"), "--namespace", OLMNamespace)
	// The images are only written into pod specs. With the default interval, a hop can wait 15 minutes for a retry.
	const unused = "localhost/unused"
	catalog := c.Command(filepath.Join(dir, "catalog"), "--namespace", OLMNamespace, "--interval=15s", "--set-workload-user-id",
		"--opmImage", unused, "--util-image", unused, "--configmapServerImage", unused)
	catalog.Args = append(catalog.Args, catalogFlags...)
	catalog.Env = append(catalog.Env, "HTTPS_PROXY="+c.startCatalogProxy(t), "NO_PROXY=", "no_proxy=")
	c.launch(t, catalog)
	t.Cleanup(func() { Stop(catalog) })
}

// ServeCatalog runs "opm serve" on the content of a catalog image, and returns its address.
func (c *Cluster) ServeCatalog(t testing.TB, image string) string {
	t.Helper()
	root, config, err := pull(image)
	Check(t, err)
	return c.ServeCatalogFolder(t, filepath.Join(root, config.Labels["operators.operatorframework.io.index.configs.v1"]))
}

// ServeCatalogFolder is ServeCatalog for a folder.
func (c *Cluster) ServeCatalogFolder(t testing.TB, configs string) string {
	t.Helper()
	dir, port := t.TempDir(), freePort()
	c.serve(t, "opm", "serve", configs,
		"--port", port, "--pprof-addr=", "--termination-log", filepath.Join(dir, "termination"),
		"--cache-dir", filepath.Join(dir, "cache"), "--cache-enforce-integrity=false")
	awaitListener(t, "127.0.0.1:"+port)
	return "127.0.0.1:" + port
}

// Subscribe serves a release's catalog, and subscribes to a channel from a version on, with manual approval.
func (c *Cluster) Subscribe(t testing.TB, r Release, channel, version string) {
	t.Helper()
	api := olmv1alpha1.SchemeGroupVersion.String()
	name := metav1.ObjectMeta{Name: c.Product.Package}

	address := c.ServeCatalog(t, r.CatalogImage())
	c.Put(t, OLMNamespace, olmv1alpha1.CatalogSource{
		TypeMeta:   metav1.TypeMeta{APIVersion: api, Kind: olmv1alpha1.CatalogSourceKind},
		ObjectMeta: name,
		Spec:       olmv1alpha1.CatalogSourceSpec{SourceType: olmv1alpha1.SourceTypeGrpc, Address: address},
	})

	c.CreateNamespace(t, c.Product.Namespace)
	c.Put(t, c.Product.Namespace, olmv1.OperatorGroup{
		TypeMeta:   metav1.TypeMeta{APIVersion: olmv1.GroupVersion.String(), Kind: olmv1.OperatorGroupKind},
		ObjectMeta: name,
	})
	c.Put(t, c.Product.Namespace, olmv1alpha1.Subscription{
		TypeMeta:   metav1.TypeMeta{APIVersion: api, Kind: olmv1alpha1.SubscriptionKind},
		ObjectMeta: name,
		Spec: &olmv1alpha1.SubscriptionSpec{
			CatalogSource:          c.Product.Package,
			CatalogSourceNamespace: OLMNamespace,
			Package:                c.Product.Package,
			Channel:                channel,
			StartingCSV:            c.Product.CSVName(version),
			InstallPlanApproval:    olmv1alpha1.ApprovalManual,
		},
	})
}

// Approve waits for OLM to offer a version, approves it, and waits until it is the only one installed.
// It never trusts the Subscription's status, which names a version long before that works.
func (c *Cluster) Approve(t testing.TB, version string) {
	t.Helper()
	name, plan := c.Product.CSVName(version), c.ApprovePlan(t, version)
	Eventually(t, name, func() error { return c.installedAlone(plan, name) })
}

// ApprovePlan is Approve without the last wait. It returns the InstallPlan's name.
func (c *Cluster) ApprovePlan(t testing.TB, version string) string {
	t.Helper()
	name := c.Product.CSVName(version)
	plan := c.awaitUnapprovedPlan(t)
	if offered := plan.Spec.ClusterServiceVersionNames; !slices.Equal(offered, []string{name}) {
		t.Fatalf("OLM offers %v, want %s", offered, name)
	}

	c.Patch(t, InstallPlans, c.Product.Namespace, plan.Name, "spec: {approved: true}")
	return plan.Name
}

func (c *Cluster) awaitUnapprovedPlan(t testing.TB) (found olmv1alpha1.InstallPlan) {
	t.Helper()
	Eventually(t, "an InstallPlan", func() error {
		plans, err := List[olmv1alpha1.InstallPlan](c, InstallPlans, c.Product.Namespace)
		if err != nil {
			return err
		}

		for _, plan := range plans {
			if !plan.Spec.Approved && plan.Status.Phase == olmv1alpha1.InstallPlanPhaseRequiresApproval {
				found = plan
				return nil
			}
		}
		return errors.New("none requires approval")
	})
	return found
}

// installedAlone returns nil once the plan is complete, and its CSV has succeeded and replaced every other.
func (c *Cluster) installedAlone(planName, csvName string) error {
	plan, err := Get[olmv1alpha1.InstallPlan](c, InstallPlans, c.Product.Namespace, planName)
	if err != nil {
		return err
	}
	if plan.Status.Phase != olmv1alpha1.InstallPlanPhaseComplete {
		return fmt.Errorf("the plan is %s: %v", plan.Status.Phase, plan.Status.Conditions)
	}

	csvs, err := List[olmv1alpha1.ClusterServiceVersion](c, CSVs, c.Product.Namespace)
	if err != nil {
		return err
	}
	for _, csv := range csvs {
		if csv.Name != csvName || csv.Status.Phase != olmv1alpha1.CSVPhaseSucceeded {
			return fmt.Errorf("%s is %s: %s", csv.Name, csv.Status.Phase, csv.Status.Message)
		}
	}
	return nil
}
