package kube

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/agones-operator/agones-olm/pkg/manifest"
)

const documentStart = "---\n"

// Object is one thing to apply or print.
type Object struct {
	Ref
	// content is a typed value, or a CRD's text.
	content any
}

// Header starts an object of a type that no module in our dependencies defines.
type Header struct {
	metav1.TypeMeta
	metav1.ObjectMeta `json:"metadata"`
}

// NewObject takes a typed value, which need not say what kind it is.
func NewObject(a API, content metav1.Object) Object {
	return Object{Ref: a.Named(content.GetNamespace(), content.GetName()), content: content}
}

// WithSpec makes an object that has only metadata and a spec.
func WithSpec(a API, meta metav1.ObjectMeta, spec any) Object {
	type whole struct {
		Header
		Spec any `json:"spec"`
	}
	return NewObject(a, &whole{Header: Header{ObjectMeta: meta}, Spec: spec})
}

// CRD takes a definition's YAML, which is applied and printed as it is written.
func CRD(name string, text []byte) Object {
	return Object{Ref: CRDs.Named("", name), content: text}
}

// Binding gives a role to ServiceAccounts of one namespace. It is a ClusterRoleBinding if meta has no namespace.
func Binding(meta metav1.ObjectMeta, role Ref, namespace string, accounts ...string) Object {
	binding := &rbacv1.RoleBinding{
		ObjectMeta: meta,
		RoleRef:    rbacv1.RoleRef{APIGroup: rbacGroup, Kind: role.API.Kind, Name: role.Name},
	}
	for _, account := range accounts {
		subject := rbacv1.Subject{Kind: rbacv1.ServiceAccountKind, Namespace: namespace, Name: account}
		binding.Subjects = append(binding.Subjects, subject)
	}

	if meta.Namespace == "" {
		return NewObject(ClusterRoleBindings, binding)
	}
	return NewObject(RoleBindings, binding)
}

// Render returns the objects as one YAML stream.
func Render(objects []Object) ([]byte, error) {
	var out bytes.Buffer
	for _, o := range objects {
		text, err := o.yaml()
		if err != nil {
			return nil, err
		}
		out.WriteString(documentStart)
		out.Write(text)
	}
	return out.Bytes(), nil
}

// yaml gives the text that is both printed and applied.
func (o Object) yaml() ([]byte, error) {
	if text, isText := o.content.([]byte); isText {
		bare := bytes.TrimPrefix(bytes.TrimSpace(text), []byte(documentStart))
		return slices.Concat(bare, []byte("\n")), nil
	}

	fields, err := fieldsOf(o.content)
	if err != nil {
		return nil, fmt.Errorf("writing %s: %w", o, err)
	}
	fields["apiVersion"] = o.API.GroupVersion().String()
	fields["kind"] = o.API.Kind
	return manifest.Marshal(fields)
}

// fieldsOf keeps numbers as text, so that a large integer is not rounded.
func fieldsOf(content any) (map[string]any, error) {
	data, err := json.Marshal(content)
	if err != nil {
		return nil, err
	}

	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var fields map[string]any
	err = decoder.Decode(&fields)
	return fields, err
}
