//go:build real

package release

import (
	"testing"

	"github.com/operator-framework/api/crds"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/agones-operator/agones-olm/test/fixture"
	"github.com/agones-operator/agones-olm/test/harness"
)

func TestDoctorAsksARealCluster(t *testing.T) {
	c, p := harness.NewCluster(t), newSampleProject(t, "doctor")
	doctor := func(kubernetes, kubeconfig string) string {
		fixture.WriteFile(t, p.dir+"/config/sample.yaml", "extends: sample\nkubernetes: "+kubernetes)
		printed, _ := p.command("doctor", "--kubeconfig", kubeconfig).CombinedOutput() // each verdict is in the text
		return string(printed)
	}
	const fits = "[{from: 1.0, min: 1.30, max: 1.99}]"

	expectAll(t, "a bare cluster", doctor(fits, c.Kubeconfig), "ok       cluster", "warning  OLM", "ok       permissions")
	expectAll(t, "an old cluster", doctor("[{from: 1.0, min: 1.30, max: 1.99}, {from: 1.2, min: 1.98, max: 1.99}]", c.Kubeconfig),
		"warning  cluster", "install with --version 1.1.1")
	expectAll(t, "a cluster too old for all", doctor("[{from: 1.0, min: 1.98, max: 1.99}]", c.Kubeconfig), "failed   cluster", "1 check failed")

	c.PutCRDs(t, crds.Subscription())
	limited, err := clientcmd.LoadFromFile(c.Kubeconfig)
	fixture.Must(t, err)
	for _, user := range limited.AuthInfos {
		user.Impersonate = "visitor"
	}
	fixture.Must(t, clientcmd.WriteToFile(*limited, p.dir+"/visitor"))
	expectAll(t, "a visitor", doctor(fits, p.dir+"/visitor"), "the cluster has OLM v0", "failed   permissions", "create subscriptions")
}
