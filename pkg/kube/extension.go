package kube

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// These are the few fields that we use of OLM v1's types, whose module would bring its whole controller along.
type (
	// Catalog is a ClusterCatalog.
	Catalog struct {
		Status struct {
			Conditions []metav1.Condition `json:"conditions"`
			Resolved   struct {
				Image struct {
					Ref string `json:"ref"`
				} `json:"image"`
			} `json:"resolvedSource"`
		} `json:"status"`
	}

	// Extension is a ClusterExtension.
	Extension struct {
		Header
		Spec   ExtensionSpec `json:"spec"`
		Status struct {
			Conditions []metav1.Condition `json:"conditions"`
			Install    struct {
				Bundle corev1.LocalObjectReference `json:"bundle"`
			} `json:"install"`
		} `json:"status"`
	}

	// ExtensionSpec says what to install, and where.
	ExtensionSpec struct {
		Namespace      string                      `json:"namespace"`
		ServiceAccount corev1.LocalObjectReference `json:"serviceAccount,omitzero"`
		Source         ExtensionSource             `json:"source"`
		Install        ExtensionInstall            `json:"install,omitzero"`
	}

	// ExtensionInstall can turn the CRD preflight off.
	ExtensionInstall struct {
		Preflight struct {
			CRDUpgradeSafety struct {
				Enforcement string `json:"enforcement"`
			} `json:"crdUpgradeSafety"`
		} `json:"preflight"`
	}

	// ExtensionSource is always of the type Catalog.
	ExtensionSource struct {
		Type    string        `json:"sourceType"`
		Catalog CatalogFilter `json:"catalog"`
	}

	// CatalogFilter selects a bundle.
	CatalogFilter struct {
		Package  string               `json:"packageName"`
		Channels []string             `json:"channels"`
		Version  string               `json:"version,omitempty"`
		Selector metav1.LabelSelector `json:"selector"`
	}
)
