//go:build real

package parity

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/agones-operator/agones-olm/test/harness"
)

// state is what must be the same after a step, whether Helm or the operator took it.
type state struct {
	// Revision is the newest in Helm's storage.
	Revision int
	// Created lists what the step created, and so which Jobs and hooks ran. Hooks are in the order of their creation.
	Created []string
	// Objects has each object that exists as YAML, without marks and random values.
	Objects map[string]string
}

type observation struct {
	state
	// secrets has the values that Objects hides.
	secrets map[string]string
	// clearedHooks are the objects that the operator clears away with the resource, and that Helm leaves.
	clearedHooks []string
}

func (o observation) withoutClearedHooks() observation {
	o.Objects = maps.Clone(o.Objects)
	for _, name := range o.clearedHooks {
		delete(o.Objects, name)
	}
	return o
}

func isClearedHook(object *unstructured.Unstructured) bool {
	events := object.GetAnnotations()["helm.sh/hook"]
	switch object.GetKind() {
	case "Job", "Pod", "ServiceAccount", "Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding":
		return events != ""
	case "ConfigMap":
		return strings.Contains(events, "delete")
	}
	return false
}

// observer watches every object that an installer has created, of whatever kind.
type observer struct {
	*harness.Cluster
	hooks    map[string]bool
	volatile []string

	watched map[harness.Ref]bool
	// aliases replace random names, and number them in the order of their creation.
	aliases map[string]string
	// writesSeen counts the writes that earlier observations have reported.
	writesSeen int
}

func newObserver(c *harness.Cluster, hooks map[string]bool, volatile []string) *observer {
	return &observer{Cluster: c, hooks: hooks, volatile: volatile, watched: map[harness.Ref]bool{}, aliases: map[string]string{}}
}

// alsoWatch finds what Helm creates itself and the operator gets from its bundle.
func (o *observer) alsoWatch(other *observer) { maps.Copy(o.watched, other.watched) }

// randomSuffix is how these charts end a name that they generate.
var randomSuffix = regexp.MustCompile(`-migrate-[a-z0-9]{5}$`)

func withoutRandomSuffix(name string) string { return randomSuffix.ReplaceAllString(name, "-migrate") }

func (o *observer) nameOf(ref harness.Ref) string {
	if alias, isRandom := o.aliases[ref.Name]; isRandom {
		ref.Name = alias
	}
	return ref.String()
}

func isHelmStorage(ref harness.Ref) bool { return strings.HasPrefix(ref.Name, "sh.helm.release.") }

// isKeptSecret reports the one object that the operator adds to a release.
func (o *observer) isKeptSecret(ref harness.Ref) bool {
	return ref.String() == "secrets/"+o.Product.Name+"-certificates"
}

func (o *observer) watch(writes []harness.Write) {
	for _, write := range writes {
		if !write.Created || isHelmStorage(write.Ref) || o.watched[write.Ref] {
			continue
		}
		o.watched[write.Ref] = true
		if stem := withoutRandomSuffix(write.Name); stem != write.Name {
			o.aliases[write.Name] = fmt.Sprintf("%s-random-%d", stem, o.countAliases(stem)+1)
		}
	}
}

func (o *observer) countAliases(stem string) (count int) {
	for name := range o.aliases {
		if withoutRandomSuffix(name) == stem {
			count++
		}
	}
	return count
}

// read leaves out what is being deleted.
func (o *observer) read(t *testing.T) map[harness.Ref]*unstructured.Unstructured {
	t.Helper()
	objects := map[harness.Ref]*unstructured.Unstructured{}
	for ref := range o.watched {
		object, err := o.Dynamic.Resource(ref.Resource).Namespace(ref.Namespace).Get(t.Context(), ref.Name, metav1.GetOptions{})
		if apierrors.IsNotFound(err) {
			continue
		}
		harness.Check(t, err)
		if object.GetDeletionTimestamp() == nil {
			objects[ref] = object
		}
	}
	return objects
}

// awaitRest returns the objects once Kubernetes's own controllers have done with them.
func (o *observer) awaitRest(t *testing.T, writes []harness.Write) (objects map[harness.Ref]*unstructured.Unstructured) {
	t.Helper()
	o.watch(writes)
	harness.Eventually(t, "the cluster to come to rest", func() error {
		objects = o.read(t)
		for ref, object := range objects {
			if err := checkAtRest(object); err != nil {
				return fmt.Errorf("%s: %w", ref, err)
			}
		}
		return nil
	})
	return objects
}

func checkAtRest(object *unstructured.Unstructured) error {
	has := func(path ...string) bool {
		_, found, _ := unstructured.NestedFieldNoCopy(object.Object, path...)
		return found
	}
	observed, _, _ := unstructured.NestedInt64(object.Object, "status", "observedGeneration")

	switch object.GetKind() {
	case "Deployment", "StatefulSet":
		if observed != object.GetGeneration() || rolloutsOf(object) == "" {
			return errors.New("its controller has not seen it")
		}
	case "Job":
		if !has("status", "completionTime") || has("spec", "ttlSecondsAfterFinished") {
			return errors.New("it has not ended, or is about to be cleared away")
		}
	}
	return nil
}

func (o *observer) observe(t *testing.T, writes []harness.Write, removed bool) observation {
	t.Helper()
	objects := o.awaitRest(t, writes)
	seen := observation{
		state:   state{Revision: o.revision(t), Created: o.created(writes[o.writesSeen:]), Objects: map[string]string{}},
		secrets: map[string]string{},
	}
	o.writesSeen = len(writes)

	masks := newMasks(o.volatile, o.aliases)
	byName := func(a, b harness.Ref) int { return strings.Compare(o.nameOf(a), o.nameOf(b)) }
	for _, ref := range slices.SortedFunc(maps.Keys(objects), byName) {
		if o.isKeptSecret(ref) && !removed {
			continue
		}
		object, name := objects[ref], o.nameOf(ref)
		if isClearedHook(object) {
			seen.clearedHooks = append(seen.clearedHooks, name)
		}
		for key, value := range secretData(object) {
			seen.secrets[key+" of "+name] = value
		}

		text, err := yaml.Marshal(masks.content(object))
		harness.Check(t, err)
		seen.Objects[name] = masks.names.Replace(string(text))
	}
	return seen
}

// created sorts each stretch of objects that are no hooks, since Helm creates those of one kind at the same time.
func (o *observer) created(writes []harness.Write) []string {
	var names []string
	stretch := 0
	for _, write := range writes {
		if !write.Created || isHelmStorage(write.Ref) || o.isKeptSecret(write.Ref) || isInCRDsFolder(write.Ref) {
			continue
		}
		names = append(names, o.nameOf(write.Ref))
		if o.hooks[withoutRandomSuffix(write.String())] {
			stretch = len(names)
		}
		slices.Sort(names[stretch:])
	}
	return names
}

// isInCRDsFolder knows the kinds that these charts have in crds/. They must exist, but the bundle may be what creates them.
func isInCRDsFolder(ref harness.Ref) bool {
	return ref.Resource == harness.CRDs || ref.Resource.Resource == "priorityclasses"
}

var helmStorage = metav1.ListOptions{LabelSelector: "owner=helm"}

func (o *observer) revision(t *testing.T) (newest int) {
	t.Helper()
	stored, err := o.Kube.CoreV1().Secrets(o.Product.Namespace).List(t.Context(), helmStorage)
	harness.Check(t, err)
	for _, secret := range stored.Items {
		revision, err := strconv.Atoi(secret.Labels["version"])
		harness.Check(t, err)
		newest = max(newest, revision)
	}
	return newest
}

// deleteAll removes all that the installer has left.
func (o *observer) deleteAll(t *testing.T) {
	t.Helper()
	harness.Check(t, o.Kube.CoreV1().Secrets(o.Product.Namespace).DeleteCollection(t.Context(), metav1.DeleteOptions{}, helmStorage))
	background := metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)}
	for ref := range o.watched {
		err := o.Dynamic.Resource(ref.Resource).Namespace(ref.Namespace).Delete(t.Context(), ref.Name, background)
		harness.Check(t, client.IgnoreNotFound(err))
	}

	for ref := range o.watched {
		harness.Eventually(t, ref.String()+" to go", func() error {
			return harness.Gone(o.Dynamic.Resource(ref.Resource).Namespace(ref.Namespace).Get(t.Context(), ref.Name, metav1.GetOptions{}))
		})
	}
	// A new Deployment would adopt the old one's ReplicaSets, and go on counting their rollouts.
	harness.Eventually(t, "the garbage collector", func() error {
		sets, err := o.Kube.AppsV1().ReplicaSets(o.Product.Namespace).List(t.Context(), metav1.ListOptions{})
		if err == nil && len(sets.Items) > 0 {
			return errors.New("a ReplicaSet is left")
		}
		return err
	})
}
