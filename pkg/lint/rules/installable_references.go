package rules

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
)

// need is an object without which a pod does not start. key is empty where any content will do.
type need struct {
	kind, name, key string
	// path is that of the reference, in the Deployment.
	path string
}

// alwaysThere is what Kubernetes or OpenShift provides.
var alwaysThere = []string{
	"ConfigMap kube-root-ca.crt", "ConfigMap openshift-service-ca.crt",
	"PriorityClass system-cluster-critical", "PriorityClass system-node-critical",
}

// servingCertificateKeys are the annotations by which a Service asks OpenShift for a Secret.
var servingCertificateKeys = []string{
	"service.beta.openshift.io/serving-cert-secret-name", "service.alpha.openshift.io/serving-cert-secret-name",
}

func checkReferences(b *load.Bundle) []finding.Finding {
	generated := generatedObjects(b)

	var found []finding.Finding
	for _, d := range deploymentsOf(b) {
		for _, n := range d.needs() {
			what := n.kind + " " + n.name
			shipped := b.Object(n.kind, n.name)
			switch {
			case n.name == "" || slices.Contains(generated, what):
			case shipped == nil:
				found = append(found, d.at("%s", n.path).Warnf("the pods of Deployment %s do not start without %s, which nothing creates", d.Name, what))
			case n.key != "" && lacksKey(shipped, n.key):
				found = append(found, d.at("%s", n.path).Warnf("the pods of Deployment %s need the key %q, which %s lacks", d.Name, n.key, what))
			}
		}
	}
	return found
}

// generatedObjects lists, as KIND NAME, what is there although the bundle does not ship it.
func generatedObjects(b *load.Bundle) []string {
	generated := slices.Clone(alwaysThere)
	for _, d := range b.Deployments() {
		if service := olmService(b.CSV, d.Name); service != nil {
			generated = append(generated, "Secret "+certificateSecret(service))
		}
	}
	for _, f := range b.Objects() {
		for _, key := range servingCertificateKeys {
			generated = append(generated, "Secret "+f.Object.GetAnnotations()[key])
		}
	}
	return generated
}

// lacksKey trusts an empty object, which is shipped for some controller to fill.
func lacksKey(f *load.File, key string) bool {
	lacks := false
	for _, section := range []string{"data", "binaryData", "stringData"} {
		values, _ := f.Object.Object[section].(map[string]any)
		if _, has := values[key]; has {
			return false
		}
		lacks = lacks || len(values) > 0
	}
	return lacks
}

type needs []need

func (n *needs) add(path, kind, name string, optional *bool, keys ...corev1.KeyToPath) {
	if ptr.Deref(optional, false) {
		return
	}
	*n = append(*n, need{kind: kind, name: name, path: path})
	for _, item := range keys {
		*n = append(*n, need{kind: kind, name: name, key: item.Key, path: path})
	}
}

func (d deployment) needs() needs {
	pod := d.Spec.Template.Spec

	var n needs
	n.add("spec.template.spec.priorityClassName", "PriorityClass", pod.PriorityClassName, nil)
	n.add("spec.template.spec.runtimeClassName", "RuntimeClass", ptr.Deref(pod.RuntimeClassName, ""), nil)

	mounted := map[string]bool{}
	for _, c := range d.containers() {
		n.addEnvironment(c)
		for _, mount := range c.VolumeMounts {
			mounted[mount.Name] = true
		}
	}
	// The kubelet does not wait for a volume that no container mounts.
	for i, volume := range pod.Volumes {
		if mounted[volume.Name] {
			n.addVolume(fmt.Sprintf("spec.template.spec.volumes[%d]", i), volume)
		}
	}
	return n
}

func (n *needs) addEnvironment(c container) {
	for i, source := range c.EnvFrom {
		path := fmt.Sprintf("%s.envFrom[%d]", c.path, i)
		if ref := source.SecretRef; ref != nil {
			n.add(path, "Secret", ref.Name, ref.Optional)
		}
		if ref := source.ConfigMapRef; ref != nil {
			n.add(path, "ConfigMap", ref.Name, ref.Optional)
		}
	}

	for i, variable := range c.Env {
		path := fmt.Sprintf("%s.env[%d]", c.path, i)
		source := ptr.Deref(variable.ValueFrom, corev1.EnvVarSource{})
		if ref := source.SecretKeyRef; ref != nil {
			n.add(path, "Secret", ref.Name, ref.Optional, corev1.KeyToPath{Key: ref.Key})
		}
		if ref := source.ConfigMapKeyRef; ref != nil {
			n.add(path, "ConfigMap", ref.Name, ref.Optional, corev1.KeyToPath{Key: ref.Key})
		}
	}
}

func (n *needs) addVolume(path string, volume corev1.Volume) {
	if source := volume.Secret; source != nil {
		n.add(path, "Secret", source.SecretName, source.Optional, source.Items...)
	}
	if source := volume.ConfigMap; source != nil {
		n.add(path, "ConfigMap", source.Name, source.Optional, source.Items...)
	}
	if source := volume.PersistentVolumeClaim; source != nil {
		n.add(path, "PersistentVolumeClaim", source.ClaimName, nil)
	}

	for _, projected := range ptr.Deref(volume.Projected, corev1.ProjectedVolumeSource{}).Sources {
		if source := projected.Secret; source != nil {
			n.add(path, "Secret", source.Name, source.Optional, source.Items...)
		}
		if source := projected.ConfigMap; source != nil {
			n.add(path, "ConfigMap", source.Name, source.Optional, source.Items...)
		}
	}
}
