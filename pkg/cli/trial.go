package cli

import (
	"cmp"
	"crypto/rand"
	"os"
	"runtime"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/release"
	"github.com/agones-operator/agones-olm/pkg/trial"
)

const defaultTestTimeout = 5 * time.Minute

func (f *stageFlags) forTest(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.Test, "test", false, `publish only the builds and upgrades that pass "agones-olm test"`)
	f.TestOptions = release.TestOptions{Assets: os.Getenv("KUBEBUILDER_ASSETS"), Timeout: defaultTestTimeout}
}

// testFlags are those of "test".
type testFlags struct {
	stageFlags
	where   catalogFlags
	cluster kubeFlags
	bundles []release.BundleSource
}

func testCommand(a *app) *cobra.Command {
	flags := &testFlags{}
	cmd := &cobra.Command{
		Use:   "test [BUNDLE...]",
		Short: "Install, upgrade and remove the newest version on a throwaway cluster",
		Long: `Run the project's newest version, and each upgrade to it, on an API server that this starts on loopback. No pod runs there.
etcd and kube-apiserver come from KUBEBUILDER_ASSETS, or from PATH, or else are downloaded once.
With --kubeconfig, test what is published through OLM, with real pods, on a throwaway cluster such as kind.
That also takes anyone's catalog, or bundles as folders or images.`,
		Example: `  agones-olm test
  agones-olm test --versions '>=1.55' --registry quay.io/ORG
  agones-olm test --kubeconfig kind.yaml --registry localhost:5001/scratch
  agones-olm test --kubeconfig kind.yaml --catalog quay.io/ORG/catalog --package widgets
  agones-olm test --kubeconfig kind.yaml --registry localhost:5001/scratch quay.io/ORG/widgets-bundle:v1.3.0 ./bundle`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := flags.parseForTest(cmd, args); err != nil {
				return err
			}
			report, err := a.test(cmd, flags)
			if report == nil {
				report = &release.Testing{Outcome: release.NewOutcome(false), Tests: []trial.Result{}}
			}
			return a.printTesting(flags.output, report, err)
		},
	}

	addRangeFlag(cmd, &flags.versions, "versions to test, as a `RANGE` (default: the newest)")
	cmd.Flags().StringVar(&flags.Registry, "registry", "", "`HOST/NAMESPACE` that was released to; with bundles, a scratch one to push them to")
	cmd.Flags().Var(nonEmpty(&flags.cluster.kubeconfig), "kubeconfig", "kubeconfig `FILE` of a throwaway cluster that has OLM; $KUBECONFIG is never used")
	cmd.Flags().DurationVar(&flags.Timeout, "timeout", defaultTestTimeout, "how long to wait for each phase")
	cmd.Flags().StringVarP(&flags.output, "output", "o", "text", "`format`: text, json, junit or github")
	flags.where.addWithPackage(cmd, imageCatalogUsage)
	cmd.MarkFlagsMutuallyExclusive("registry", "catalog")
	return cmd
}

func (f *testFlags) parseForTest(cmd *cobra.Command, args []string) (err error) {
	if err := f.parse(cmd); err != nil {
		return err
	}
	f.Assets = os.Getenv("KUBEBUILDER_ASSETS")

	hasBundles, hasCatalog := len(args) > 0, f.where.typed != ""
	isAnyones := hasBundles || hasCatalog
	switch {
	case f.Timeout <= 0:
		return usagef("--timeout must be more than 0")
	case f.cluster.kubeconfig == "" && isAnyones:
		return usagef("only a cluster can run anyone's operator: give --kubeconfig")
	case hasBundles && f.Registry == "":
		return usagef("bundles need --registry: a scratch one, from which the cluster can pull them")
	case hasBundles:
		// Each run has a catalog of its own, since a bundle may have changed under its name.
		f.where.typed = f.Registry + "/agones-olm-test:" + strings.ToLower(rand.Text())
		f.bundles, err = parseBundles(args)
		return cmp.Or(err, f.where.parseImage())
	case hasCatalog:
		return f.where.parseImage()
	case f.where.pkg != "":
		return usagef("--package needs --catalog")
	}
	return nil
}

// test gives no report if it cannot begin.
func (a *app) test(cmd *cobra.Command, f *testFlags) (*release.Testing, error) {
	ctx := cmd.Context()
	if f.cluster.kubeconfig == "" {
		project, err := a.project(f.Registry)
		if err != nil {
			return nil, err
		}
		f.DefaultPlatforms = []oci.Platform{oci.Platform("linux/" + runtime.GOARCH)}
		return project.Test(ctx, f.Options)
	}

	cluster, err := f.cluster.restConfig()
	if err != nil {
		return nil, err
	}
	asked := release.ClusterTest{Cluster: cluster, Versions: f.Versions, Timeout: f.Timeout}
	if f.where.typed == "" {
		project, err := a.project(f.Registry)
		if err != nil {
			return nil, err
		}
		return project.TestOn(ctx, f.Registry, asked)
	}

	opened, options, err := f.openCatalog(a, &f.where)
	if err != nil {
		return nil, err
	}
	if len(f.bundles) > 0 {
		return opened.TestBundles(ctx, f.bundles, options, asked)
	}
	return opened.Test(ctx, asked)
}
