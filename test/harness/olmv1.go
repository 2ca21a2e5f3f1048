//go:build real

package harness

import (
	"encoding/base64"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"k8s.io/client-go/util/cert"

	"github.com/agones-operator/agones-olm/pkg/fileset"
)

const olmV1Namespace = "olmv1-system"

// catalogdWebhook labels each ClusterCatalog with its name, by which an extension selects it.
const catalogdWebhook = `
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: catalogd}
webhooks:
  - name: name-label.olm.operatorframework.io
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig: {url: "https://localhost:%s/mutate-olm-operatorframework-io-v1-clustercatalog", caBundle: %s}
    rules: [{apiGroups: [olm.operatorframework.io], apiVersions: [v1], resources: [clustercatalogs], operations: [CREATE, UPDATE]}]
`

// Platform is a folder that test/tools/install-platforms has made.
func Platform(t testing.TB, name string) string {
	t.Helper()
	dir := filepath.Join(os.Getenv(platformsVar), name)
	if _, err := os.Stat(dir); err != nil {
		t.Fatalf(`%v; run "make platforms"`, err)
	}
	return dir
}

// StartOLMv1 runs catalogd and operator-controller until the test ends.
func (c *Cluster) StartOLMv1(t testing.TB) {
	t.Helper()
	c.StartOLMv1With(t, nil)
}

// StartOLMv1With also gives both programs these files, by their paths.
func (c *Cluster) StartOLMv1With(t testing.TB, mounted fileset.Set) {
	t.Helper()
	platform := Platform(t, "olm-v1-1.11.0")
	c.applyCRDs(t, platform)
	c.CreateNamespace(t, olmV1Namespace)

	certificate, key, err := cert.GenerateSelfSignedCertKey("localhost", nil, nil)
	Check(t, err)
	root := c.olmV1Root(t, certificate, key)
	for name, data := range mounted {
		Check(t, writeFile(filepath.Join(root, name), data, 0o600))
	}
	content, webhook := freePort(), freePort()

	c.serveIn(t, root, filepath.Join(platform, "catalogd"), "--cache-dir=/cache/catalogd",
		"--tls-cert=/ca/tls.crt", "--tls-key=/tls.key", "--metrics-bind-address=:"+freePort(), "--webhook-server-port="+webhook,
		"--catalogs-server-addr=:"+content, "--external-address=localhost:"+content)
	c.serveIn(t, root, filepath.Join(platform, "operator-controller"), "--cache-path=/cache/controller", "--catalogd-cas-dir=/ca")

	awaitListener(t, "127.0.0.1:"+webhook)
	c.Put(t, "", fmt.Sprintf(catalogdWebhook, webhook, base64.StdEncoding.EncodeToString(certificate)))
}

func (c *Cluster) applyCRDs(t testing.TB, platform string) {
	t.Helper()
	c.Kubectl(t, "apply", "--server-side", "-f", filepath.Join(platform, "crds"))
	c.Kubectl(t, "wait", "--for=condition=Established", "--timeout=4m", "crds", "--all")
}

// olmV1Root lays out the files that both programs look for at fixed paths.
func (c *Cluster) olmV1Root(t testing.TB, certificate, key []byte) string {
	t.Helper()
	kubeconfig, err := os.ReadFile(c.Kubeconfig)
	Check(t, err)
	var token string
	Eventually(t, "a token", func() (err error) {
		token, err = c.Token(t.Context(), olmV1Namespace, "default")
		return err
	})

	root := t.TempDir()
	for name, content := range map[string]string{
		"kubeconfig":    string(kubeconfig),
		"ca/tls.crt":    string(certificate),
		"tls.key":       string(key),
		"etc/hosts":     "127.0.0.1 localhost\n",
		"tmp/.keep":     "",
		"var/tmp/.keep": "",

		"etc/containers/policy.json":     `{"default": [{"type": "insecureAcceptAnything"}]}`,
		"etc/containers/registries.conf": fmt.Sprintf("[[registry]]\nlocation = %q\ninsecure = true\n", Registry(t)),

		"var/run/secrets/kubernetes.io/serviceaccount/token": token,
	} {
		Check(t, writeFile(filepath.Join(root, name), []byte(content), 0o600))
	}
	t.Cleanup(func() { removeRoot(root) })
	return root
}

func (c *Cluster) serveIn(t testing.TB, root, program string, args ...string) {
	t.Helper()
	binary, err := os.ReadFile(program)
	Check(t, err)
	name := "/" + filepath.Base(program)
	Check(t, writeFile(root+name, binary, 0o755))

	cmd := exec.Command(name, append(args, "--system-namespace="+olmV1Namespace, "--health-probe-bind-address=0")...)
	cmd.Dir, cmd.Env = "/", []string{"KUBECONFIG=/kubeconfig", "HOME=/tmp"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Chroot: root}
	c.launch(t, cmd)
	t.Cleanup(func() { Stop(cmd) })
}
