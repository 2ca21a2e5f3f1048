//go:build real

package install

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/test/fixture"
	"github.com/agones-operator/agones-olm/test/harness"
)

// pullAsCRIO has skopeo pull an image with nothing but the files that "mirror" wrote.
func pullAsCRIO(t *testing.T, files, image string) {
	t.Helper()
	name, digest, pinned := strings.Cut(image, "@")
	if pinned {
		image = regexp.MustCompile(`:[^:/]*$`).ReplaceAllString(name, "") + "@" + digest // skopeo takes a tag or a digest
	}
	harness.Output(t, exec.Command("skopeo", "--registries-conf", files+"/registries.conf", "--registries.d", files+"/registries.d", "--policy", files+"/policy.json",
		"copy", "--src-tls-verify=false", "docker://"+image, "dir:"+t.TempDir()))
}

// containerdConfig keeps all in one folder, and leaves out the plugins that would touch the machine.
const containerdConfig = `version = 2
root = "%[1]s/root"
state = "%[1]s/state"
disabled_plugins = ["io.containerd.grpc.v1.cri", "io.containerd.internal.v1.opt", "io.containerd.snapshotter.v1.aufs", "io.containerd.nri.v1.nri"]
[grpc]
address = "%[1]s/sock"
uid = %[2]d
gid = %[3]d
[ttrpc]
address = "%[1]s/ttrpc"
uid = %[2]d
gid = %[3]d
`

// startContainerd runs a containerd of the test's own, and returns its socket.
func startContainerd(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "ctr") // a socket's path must be short
	harness.Check(t, err)
	fixture.WriteFile(t, dir+"/config.toml", fmt.Sprintf(containerdConfig, dir, os.Getuid(), os.Getgid()))

	daemon := exec.Command("containerd", "--config", dir+"/config.toml")
	harness.Check(t, daemon.Start())
	t.Cleanup(func() {
		_ = daemon.Process.Kill()
		_ = daemon.Wait() // it reports the kill
		harness.Check(t, os.RemoveAll(dir))
	})
	harness.Eventually(t, "containerd", func() error { return exec.Command("ctr", "--address", dir+"/sock", "version").Run() })
	return dir + "/sock"
}

// olmV1Deployment has the names that upstream's has.
const olmV1Deployment = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: %s}
spec:
  replicas: 0
  selector: {matchLabels: {app: olm}}
  template:
    metadata: {labels: {app: olm}}
    spec: {containers: [{name: manager, image: localhost/olm}]}
`

// expectOLMv1GetsTheFiles runs the runbook's commands on two Deployments, and compares what they mount with the nodes' files.
func expectOLMv1GetsTheFiles(t *testing.T, inside desk, script string) {
	t.Helper()
	const namespace = "olmv1-system"
	names := []string{"catalogd-controller-manager", "operator-controller-controller-manager"}
	inside.cluster.CreateNamespace(t, namespace)
	for _, name := range names {
		inside.cluster.Put(t, namespace, fmt.Sprintf(olmV1Deployment, name))
	}
	inside.run(t, script)

	want := fileset.Set{}
	for mounted, name := range map[string]string{
		"registries.conf.d/agones-operator.conf": "registries.conf",
		"registries.d/agones-operator.yaml":      "registries.d/agones-operator.yaml",
		"policy.json":                            "policy.json",
	} {
		want["/etc/containers/"+mounted] = []byte(fixture.ReadFile(t, filepath.Join(inside.dir, "cluster/containers", name)))
	}
	for _, name := range names {
		patched, err := inside.cluster.Kube.AppsV1().Deployments(namespace).Get(t.Context(), name, metav1.GetOptions{})
		harness.Check(t, err)
		if diff := cmp.Diff(want, inside.cluster.MountedFiles(t, namespace, patched.Spec.Template.Spec)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}
