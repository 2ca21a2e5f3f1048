package crd

import "github.com/agones-operator/agones-olm/pkg/yamldoc"

// Description returns what the stored version's schema says of the kind, which may be nothing.
func (c CRD) Description() string { return scalar(c.schema(c.Version), "description") }

// ConversionService returns the Service that converts between the versions, or nothing if there is none.
func (c CRD) ConversionService() (namespace, name string) {
	service := yamldoc.Get(c.root, "spec", "conversion", "webhook", "clientConfig", "service")
	return scalar(service, "namespace"), scalar(service, "name")
}
