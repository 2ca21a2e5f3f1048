//go:build real

package harness

import (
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

// Cluster is a real control plane with default limits, and a stand-in for the kubelet.
type Cluster struct {
	// Kubeconfig is the path of the administrator's kubeconfig. The clients have the same rights.
	Kubeconfig string
	Kube       kubernetes.Interface
	Dynamic    dynamic.Interface

	dir, logs string
	address   string
	config    *rest.Config
	kubelet   *kubelet
}

// NewCluster starts a cluster that lasts until the test ends.
func NewCluster(t testing.TB) *Cluster {
	t.Helper()
	dir := t.TempDir()
	c := &Cluster{dir: dir, logs: dir, Kubeconfig: filepath.Join(dir, "kubeconfig")}
	if keep := os.Getenv(logsVar); keep != "" {
		c.logs = filepath.Join(keep, t.Name())
		Check(t, os.MkdirAll(c.logs, 0o755))
		// Tests read this one, so an earlier run's must go.
		_ = os.Remove(filepath.Join(c.logs, operatorLog))
	}

	token := c.writeCredentials(t)
	etcd := c.startEtcd(t)
	c.startAPIServer(t, etcd)
	c.connect(t, token)
	c.startControllers(t)
	c.startKubelet(t)

	t.Cleanup(func() {
		if t.Failed() {
			lines := strings.Split(c.OperatorLog(), "\n")
			last := lines[max(0, len(lines)-8):]
			t.Logf("the operator's log ends:\n%.6000s", strings.Join(last, "\n"))
		}
	})
	return c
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
	port := freePort()
	c.address = "127.0.0.1:" + port
	c.serve(t, "kube-apiserver", "--etcd-servers="+etcd, "--secure-port="+port, "--cert-dir=certs",
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none",
		"--service-cluster-ip-range=127.77.0.0/16", "--enable-aggregator-routing",
		"--token-auth-file=tokens.csv", "--authorization-mode=RBAC",
		"--enable-admission-plugins=OwnerReferencesPermissionEnforcement",
		"--service-account-key-file=accounts.key", "--service-account-signing-key-file=accounts.key",
		"--service-account-issuer=https://kubernetes.default.svc")
	awaitListener(t, c.address)
}

func (c *Cluster) startControllers(t testing.TB) {
	t.Helper()
	Eventually(t, "the API server", func() error {
		return c.Kube.Discovery().RESTClient().Get().AbsPath("/readyz").Do(t.Context()).Error()
	})
	c.serve(t, "kube-controller-manager", "--kubeconfig="+c.Kubeconfig, "--leader-elect=false", "--secure-port=0",
		"--service-account-private-key-file=accounts.key", "--kube-api-qps=200", "--kube-api-burst=200",
		"--controllers=deployment,replicaset,job,serviceaccount,serviceaccount-token,garbagecollector,namespace,clusterrole-aggregation")
}

func (c *Cluster) connect(t testing.TB, token string) {
	t.Helper()
	ca, err := os.ReadFile(filepath.Join(c.dir, "certs", "apiserver.crt"))
	Check(t, err)
	c.config = &rest.Config{
		Host:            "https://" + c.address,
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
