//go:build real

package harness

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/keyutil"
)

// Cluster is a real control plane with default limits, and a fake kubelet.
type Cluster struct {
	// Product is what the methods about "the operator" and "the usual resource" mean.
	Product Product
	// Kubeconfig is the path of the administrator's kubeconfig. The clients have the same permissions.
	Kubeconfig string
	Kube       kubernetes.Interface
	Dynamic    dynamic.Interface

	dir, logs              string
	port                   string
	lifetime               context.Context
	apiServer, controllers *exec.Cmd
	config                 *rest.Config
	kubelet                *kubelet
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

	token := c.writeCredentials(t)
	etcd := c.startEtcd(t)
	c.startAPIServer(t, etcd)
	c.connect(t, token)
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

// writeCredentials makes the key that signs ServiceAccount tokens, and returns the administrator's token.
func (c *Cluster) writeCredentials(t testing.TB) string {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	Check(t, err)
	keyPEM, err := keyutil.MarshalPrivateKeyToPEM(key)
	Check(t, err)
	Check(t, writeFile(filepath.Join(c.dir, "accounts.key"), keyPEM, 0o600))

	token := rand.Text()
	Check(t, writeFile(filepath.Join(c.dir, "tokens.csv"), []byte(token+",admin,admin,system:masters\n"), 0o600))
	return token
}

// startEtcd returns the URL for clients.
func (c *Cluster) startEtcd(t testing.TB) string {
	t.Helper()
	client := "http://127.0.0.1:" + freePort()
	peer := "http://127.0.0.1:" + freePort()
	c.serve(t, "etcd", "--data-dir=etcd", "--unsafe-no-fsync",
		"--listen-client-urls="+client, "--advertise-client-urls="+client,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer)
	return client
}

func (c *Cluster) startAPIServer(t testing.TB, etcd string) {
	t.Helper()
	c.port = freePort()
	Check(t, writeFile(filepath.Join(c.dir, "audit.yaml"), []byte(auditPolicy), 0o600))
	c.apiServer = c.launch(t, c.Command("kube-apiserver", "--etcd-servers="+etcd, "--secure-port="+c.port, "--cert-dir=certs",
		"--bind-address=0.0.0.0", "--advertise-address="+bridgeAddress, "--endpoint-reconciler-type=none",
		"--service-cluster-ip-range=127.77.0.0/16", "--enable-aggregator-routing",
		"--token-auth-file=tokens.csv", "--authorization-mode=RBAC", "--allow-privileged",
		"--enable-admission-plugins=OwnerReferencesPermissionEnforcement",
		"--audit-policy-file=audit.yaml", "--audit-log-path="+auditLog,
		"--service-account-key-file=accounts.key", "--service-account-signing-key-file=accounts.key",
		"--service-account-issuer=https://kubernetes.default.svc"))
	t.Cleanup(func() { Stop(c.apiServer) })
	awaitListener(t, "127.0.0.1:"+c.port)
}

// RestartAPIServer kills the API server, and waits until the next is ready.
// The controller manager starts again with it, or its watches would back off for up to a minute.
func (c *Cluster) RestartAPIServer(t testing.TB) {
	t.Helper()
	restart := func(old *exec.Cmd) *exec.Cmd {
		Stop(old)
		return c.launch(t, c.Command(old.Args[0], old.Args[1:]...))
	}
	c.apiServer = restart(c.apiServer)
	c.awaitAPIServer(t)
	c.controllers = restart(c.controllers)
}

func (c *Cluster) awaitAPIServer(t testing.TB) {
	t.Helper()
	Eventually(t, "the API server", func() error {
		return c.Kube.Discovery().RESTClient().Get().AbsPath("/readyz").Do(t.Context()).Error()
	})
}

func (c *Cluster) startControllers(t testing.TB) {
	t.Helper()
	c.awaitAPIServer(t)
	c.controllers = c.launch(t, c.Command("kube-controller-manager", "--kubeconfig="+c.Kubeconfig, "--leader-elect=false", "--secure-port=0",
		"--service-account-private-key-file=accounts.key", "--kube-api-qps=200", "--kube-api-burst=200",
		"--root-ca-file=certs/apiserver.crt",
		"--controllers=deployment,replicaset,statefulset,job,ttl-after-finished,pvc-protection,serviceaccount,serviceaccount-token,"+
			"root-ca-cert-publisher,endpoint,endpointslice,garbagecollector,namespace,clusterrole-aggregation"))
	t.Cleanup(func() { Stop(c.controllers) })
}

func (c *Cluster) connect(t testing.TB, token string) {
	t.Helper()
	ca, err := os.ReadFile(filepath.Join(c.dir, "certs", "apiserver.crt"))
	Check(t, err)
	c.config = &rest.Config{
		Host:            "https://localhost:" + c.port,
		BearerToken:     token,
		TLSClientConfig: rest.TLSClientConfig{CAData: ca},
		QPS:             -1,
		WarningHandler:  rest.NoWarnings{},
	}

	c.Kube, err = kubernetes.NewForConfig(c.config)
	Check(t, err)
	c.Dynamic, err = dynamic.NewForConfig(c.config)
	Check(t, err)

	Check(t, clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"test": {Server: c.config.Host, CertificateAuthorityData: ca}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"admin": {Token: token}},
		Contexts:       map[string]*clientcmdapi.Context{"test": {Cluster: "test", AuthInfo: "admin"}},
		CurrentContext: "test",
	}, c.Kubeconfig))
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
