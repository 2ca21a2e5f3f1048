//go:build real

package harness

import (
	"context"
	"encoding/json"
	"fmt"
	"testing"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/yaml"
)

// CRDs is the resource of CustomResourceDefinitions.
var CRDs = apiextensionsv1.SchemeGroupVersion.WithResource("customresourcedefinitions")

// Get reads an object into a type for which Cluster.Kube has no client.
func Get[T any](c *Cluster, resource schema.GroupVersionResource, namespace, name string) (*T, error) {
	object, err := c.Dynamic.Resource(resource).Namespace(namespace).Get(context.Background(), name, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	typed := new(T)
	return typed, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, typed)
}

// List is Get for every object in a namespace, or in all of them if it is empty.
func List[T any](c *Cluster, resource schema.GroupVersionResource, namespace string) ([]T, error) {
	list, err := c.Dynamic.Resource(resource).Namespace(namespace).List(context.Background(), metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	var typed struct {
		Items []T `json:"items"`
	}
	err = runtime.DefaultUnstructuredConverter.FromUnstructured(list.UnstructuredContent(), &typed)
	return typed.Items, err
}

// Gone turns the error of a Get into nil if, and only if, the object does not exist.
func Gone[T any](_ T, err error) error {
	if err == nil {
		return fmt.Errorf("the %T still exists", *new(T))
	}
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

// Put creates an object, or replaces it whole as OLM would. The object is YAML text, or a value with its TypeMeta set.
func (c *Cluster) Put(t testing.TB, namespace string, object any) {
	t.Helper()
	u := toUnstructured(t, object)
	resource, _ := meta.UnsafeGuessKindToResource(u.GroupVersionKind())
	client := c.Dynamic.Resource(resource).Namespace(namespace)

	Eventually(t, "the API server to take "+u.GetKind()+" "+u.GetName(), func() error {
		err := createOrReplace(t.Context(), client, u)
		if apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) {
			t.Fatal(err)
		}
		return err
	})
}

func toUnstructured(t testing.TB, object any) *unstructured.Unstructured {
	t.Helper()
	data, err := json.Marshal(object)
	if text, isText := object.(string); isText {
		data, err = yaml.YAMLToJSON([]byte(text))
	}
	Check(t, err)

	u := &unstructured.Unstructured{}
	Check(t, u.UnmarshalJSON(data))
	return u
}

func createOrReplace(ctx context.Context, client dynamic.ResourceInterface, object *unstructured.Unstructured) error {
	live, err := client.Get(ctx, object.GetName(), metav1.GetOptions{})
	if err != nil {
		_, err = client.Create(ctx, object, metav1.CreateOptions{FieldValidation: metav1.FieldValidationStrict})
		return err
	}

	object.SetResourceVersion(live.GetResourceVersion())
	_, err = client.Update(ctx, object, metav1.UpdateOptions{FieldValidation: metav1.FieldValidationStrict})
	return err
}

// PutCRDs is Put for CRDs, and waits until they are served.
func (c *Cluster) PutCRDs(t testing.TB, crds ...*apiextensionsv1.CustomResourceDefinition) {
	t.Helper()
	for _, crd := range crds {
		typed := *crd
		typed.TypeMeta = metav1.TypeMeta{APIVersion: CRDs.GroupVersion().String(), Kind: "CustomResourceDefinition"}
		c.Put(t, "", typed)
	}

	for _, crd := range crds {
		Eventually(t, crd.Name, func() error { return c.serves(crd) })
	}
}

func (c *Cluster) serves(crd *apiextensionsv1.CustomResourceDefinition) error {
	served, err := c.Kube.Discovery().ServerResourcesForGroupVersion(crd.Spec.Group + "/" + crd.Spec.Versions[0].Name)
	if err != nil {
		return err
	}

	for _, resource := range served.APIResources {
		if resource.Name == crd.Spec.Names.Plural {
			return nil
		}
	}
	return fmt.Errorf("%s is not served", crd.Name)
}

// Patch applies a merge patch, written as YAML.
func (c *Cluster) Patch(t testing.TB, resource schema.GroupVersionResource, namespace, name, patch string) {
	t.Helper()
	data, err := yaml.YAMLToJSON([]byte(patch))
	Check(t, err)
	_, err = c.Dynamic.Resource(resource).Namespace(namespace).Patch(t.Context(), name, types.MergePatchType, data, metav1.PatchOptions{})
	Check(t, err)
}

// CreateNamespace makes a namespace unless it exists.
func (c *Cluster) CreateNamespace(t testing.TB, name string) {
	t.Helper()
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}
	_, err := c.Kube.CoreV1().Namespaces().Create(t.Context(), namespace, metav1.CreateOptions{})
	if !apierrors.IsAlreadyExists(err) {
		Check(t, err)
	}
}

// Token issues a ServiceAccount's token.
func (c *Cluster) Token(ctx context.Context, namespace, account string) (string, error) {
	accounts := c.Kube.CoreV1().ServiceAccounts(namespace)
	issued, err := accounts.CreateToken(ctx, account, &authenticationv1.TokenRequest{}, metav1.CreateOptions{})
	if err != nil {
		return "", err
	}
	return issued.Status.Token, nil
}
