//go:build real

package harness

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/agones-operator/agones-olm/pkg/controlplane"
)

// Cluster is a real control plane with default limits, and a fake kubelet.
type Cluster struct {
	// Product is what the methods about "the operator" and "the usual resource" mean.
	Product Product
	// Kubeconfig is the path of the administrator's kubeconfig. The clients have the same permissions.
	Kubeconfig string
	Kube       kubernetes.Interface
	Dynamic    dynamic.Interface

	dir, logs   string
	port        string
	lifetime    context.Context
	server      *controlplane.Server
	controllers *exec.Cmd
	config      *rest.Config
	kubelet     *kubelet
}

// NewCluster starts a cluster for Agones that lasts until the test ends.
func NewCluster(t testing.TB) *Cluster {
	t.Helper()
	return NewClusterFor(t, Agones)
}

// NewClusterFor is NewCluster for any product.
func NewClusterFor(t testing.TB, product Product) *Cluster {
	t.Helper()
	dir := t.TempDir()
	c := &Cluster{Product: product, lifetime: t.Context(), dir: dir, logs: dir, Kubeconfig: filepath.Join(dir, "kubeconfig")}
	if keep := os.Getenv(logsVar); keep != "" {
		c.logs = filepath.Join(keep, t.Name())
		// Tests read some of the logs, so an earlier run's must go.
		stale, _ := filepath.Glob(filepath.Join(c.logs, "*.log"))
		for _, log := range stale {
			Check(t, os.Remove(log))
		}
		Check(t, os.MkdirAll(c.logs, 0o755))
	}

	c.startServer(t)
	c.connect(t)
	c.startControllers(t)
	c.startKubelet(t)
	c.showLogOnFailure(t)
	return c
}

// For returns the same cluster with another product as "the operator", so that several tests can share it.
func (c *Cluster) For(t testing.TB, product Product) *Cluster {
	shared := *c
	shared.Product = product
	shared.showLogOnFailure(t)
	return &shared
}

func (c *Cluster) showLogOnFailure(t testing.TB) {
	t.Cleanup(func() {
		if t.Failed() && c.OperatorLog() != "" {
			lines := strings.Split(c.OperatorLog(), "\n")
			last := lines[max(0, len(lines)-8):]
			t.Logf("the operator's log ends:\n%.6000s", strings.Join(last, "\n"))
		}
	})
}

func (c *Cluster) startServer(t testing.TB) {
	t.Helper()
	programs, err := controlplane.ProgramsIn("")
	if err != nil {
		t.Fatalf("%v; test/tools/install provides it", err)
	}
	Check(t, writeFile(filepath.Join(c.dir, "audit.yaml"), []byte(auditPolicy), 0o600))

	c.port = freePort()
	c.server, err = controlplane.Start(t.Context(), controlplane.Options{
		Programs: programs, Dir: c.dir, Logs: c.logs, Host: "localhost",
		Ports: controlplane.Ports{API: c.port, Etcd: freePort(), EtcdPeer: freePort()},
		Flags: []string{
			"--bind-address=0.0.0.0", "--advertise-address=" + bridgeAddress,
			"--service-cluster-ip-range=127.77.0.0/16", "--enable-aggregator-routing",
			"--audit-policy-file=audit.yaml", "--audit-log-path=" + auditLog,
		},
	})
	Check(t, err)
	t.Cleanup(c.server.Stop)
}

// RestartAPIServer kills the API server, and waits until the next is ready.
// The controller manager starts again with it, or its watches would back off for up to a minute.
func (c *Cluster) RestartAPIServer(t testing.TB) {
	t.Helper()
	Check(t, c.server.RestartAPIServer(t.Context()))
	Stop(c.controllers)
	c.controllers = c.launch(t, c.Command(c.controllers.Args[0], c.controllers.Args[1:]...))
}

func (c *Cluster) startControllers(t testing.TB) {
	t.Helper()
	c.controllers = c.launch(t, c.Command("kube-controller-manager", "--kubeconfig="+c.Kubeconfig, "--leader-elect=false", "--secure-port=0",
		"--service-account-private-key-file="+controlplane.AccountsKey, "--kube-api-qps=200", "--kube-api-burst=200",
		"--root-ca-file="+controlplane.Certificate,
		"--controllers=deployment,replicaset,statefulset,job,ttl-after-finished,pvc-protection,serviceaccount,serviceaccount-token,"+
			"root-ca-cert-publisher,endpoint,endpointslice,garbagecollector,namespace,clusterrole-aggregation"))
	t.Cleanup(func() { Stop(c.controllers) })
}

func (c *Cluster) connect(t testing.TB) {
	t.Helper()
	c.config = rest.CopyConfig(c.server.Config)

	var err error
	c.Kube, err = kubernetes.NewForConfig(c.config)
	Check(t, err)
	c.Dynamic, err = dynamic.NewForConfig(c.config)
	Check(t, err)

	Check(t, c.server.WriteKubeconfig(c.Kubeconfig, c.config.BearerToken))
}

// Command prepares a program, such as kubectl, helm or Binary(), to run as the cluster's administrator.
func (c *Cluster) Command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir = c.dir
	cmd.Env = append(os.Environ(), "KUBECONFIG="+c.Kubeconfig, "HOME="+c.dir)
	return cmd
}

// Kubectl runs the real kubectl, which must succeed, and returns its stdout.
func (c *Cluster) Kubectl(t testing.TB, args ...string) string {
	t.Helper()
	return Output(t, c.Command("kubectl", args...))
}

// Try runs a Command that may fail. The error holds all that it printed.
func (c *Cluster) Try(name string, args ...string) error {
	_, err := output(c.Command(name, args...))
	return err
}
