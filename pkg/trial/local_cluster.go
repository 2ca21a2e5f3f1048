package trial

import (
	"bytes"
	"context"
	"maps"
	"os"
	"path/filepath"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/controlplane"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/kube"
)

// localCluster is a control plane on loopback, with fakes for the rest of a cluster. It does OLM's work itself.
type localCluster struct {
	cluster
	cfg    *config.Config
	dir    string
	server *controlplane.Server
	images *operatorImages
	// stopFakes also waits for them.
	stopFakes func()

	// crds are those that the server has.
	crds fileset.Set
	// running is the build whose operator is the process.
	running *contents
	process *controlplane.Process
}

func (l Local) startCluster(ctx context.Context, programs controlplane.Programs, scratch string, images *operatorImages) (_ *localCluster, err error) {
	c := &localCluster{cfg: l.Config, images: images, crds: fileset.Set{}}
	c.dir, err = os.MkdirTemp(scratch, "cluster-")
	if err != nil {
		return nil, err
	}
	ports, err := controlplane.FreePorts()
	if err != nil {
		return nil, err
	}
	network, err := listenAsNetwork(c.dir)
	if err != nil {
		return nil, err
	}

	fakes, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	c.stopFakes = func() {
		cancel()
		running.Wait()
	}
	running.Go(func() { network.serve(fakes) })
	defer func() {
		if err != nil {
			c.stop()
		}
	}()

	c.server, err = controlplane.Start(ctx, controlplane.Options{
		Programs: programs, Dir: c.dir, Logs: c.dir, Ports: ports, Host: "127.0.0.1",
		Flags: []string{
			"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--service-cluster-ip-range=10.96.0.0/16",
			"--egress-selector-config-file=" + egressFile,
			// No pod would answer a webhook, and no controller would lift a claim's finalizer.
			"--disable-admission-plugins=MutatingAdmissionWebhook,ValidatingAdmissionWebhook,StorageObjectInUseProtection",
			// Both serve many clients, and cost time here.
			"--enable-priority-and-fairness=false", "--watch-cache=false",
		},
	})
	if err != nil {
		return nil, err
	}
	c.cluster, err = connect(c.server.Config, l.Timeout, l.Progress.Say)
	if err != nil {
		return nil, err
	}
	running.Go(func() { fakeControllers{c.Cluster}.run(fakes) })

	_, err = c.ensureNamespace(ctx, l.Config.API.Namespace)
	return c, err
}

// stop leaves no process. A nil cluster has none.
func (c *localCluster) stop() {
	if c == nil {
		return
	}
	c.stopFakes()
	c.process.Stop()
	if c.server != nil {
		c.server.Stop()
	}
	_ = os.RemoveAll(c.dir) // the run removes the folder above it, and reports a failure
}

func (c *localCluster) hasCRDsOf(build *contents) bool {
	return maps.EqualFunc(c.crds, build.crds, bytes.Equal)
}

// putCRDs creates or replaces those that differ, as OLM does.
func (c *localCluster) putCRDs(ctx context.Context, build *contents) error {
	for _, name := range build.crds.Names() {
		if bytes.Equal(c.crds[name], build.crds[name]) {
			continue
		}
		if err := c.putCRD(ctx, build.crds[name]); err != nil {
			return err
		}
		c.crds[name] = build.crds[name]
	}

	for _, api := range build.apis {
		if err := c.awaitServed(ctx, api.GroupVersion().WithKind(api.Kind)); err != nil {
			return err
		}
	}
	return nil
}

func (c *localCluster) putCRD(ctx context.Context, data []byte) error {
	definition := &unstructured.Unstructured{}
	if err := definition.UnmarshalJSON(data); err != nil {
		return err
	}
	live, err := kube.Get[kube.Header](ctx, c.Reader, kube.CRDs.RefOf(definition))
	if err != nil {
		return err
	}
	if live != nil {
		definition.SetResourceVersion(live.ResourceVersion)
		return c.Writer.Replace(ctx, kube.CRDs, definition)
	}
	_, err = c.Writer.Create(ctx, kube.CRDs, definition)
	return err
}

func (c *localCluster) logs(context.Context) map[string][]byte {
	logs := map[string][]byte{}
	names, _ := filepath.Glob(filepath.Join(c.dir, "*.log")) // the pattern is sound
	for _, name := range names {
		logs[filepath.Base(name)], _ = os.ReadFile(name) // they only add to a failure
	}
	return logs
}
