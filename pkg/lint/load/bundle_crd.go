package load

import (
	"context"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	crdv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	crdv1beta1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1beta1"
	crdvalidation "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/agones-operator/agones-olm/pkg/lint/apiserver"
	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/yamldoc"
)

const crdKind = "CustomResourceDefinition"

// CRD is a CustomResourceDefinition in the API server's own form, with what the server's validation said.
type CRD struct {
	apiextensions.CustomResourceDefinition
	Source   *File
	V1beta1  bool
	Refusals field.ErrorList
}

// parseCRD also validates. That is the costliest step of a run, and here it runs on all files at once.
func parseCRD(doc Document) (c *CRD, notes []yamldoc.Note, err error) {
	c = &CRD{}
	switch apiVersion := doc.Text("apiVersion"); apiVersion {
	case crdv1.SchemeGroupVersion.String():
		notes, err = decodeV1(doc, &c.CustomResourceDefinition)
	case crdv1beta1.SchemeGroupVersion.String():
		c.V1beta1 = true
		notes, err = decodeV1beta1(doc, &c.CustomResourceDefinition)
	default:
		reason := "a CRD's apiVersion must be apiextensions.k8s.io/v1, not " + apiVersion
		err = &yamldoc.Error{Line: doc.At("apiVersion").Line, Reason: reason}
	}
	if err != nil {
		return nil, notes, err
	}

	c.Refusals = crdvalidation.ValidateCustomResourceDefinition(context.Background(), &c.CustomResourceDefinition)
	return c, notes, nil
}

func decodeV1(doc Document, into *apiextensions.CustomResourceDefinition) ([]yamldoc.Note, error) {
	var written crdv1.CustomResourceDefinition
	notes, err := apiserver.SchemaDecoder.Decode(doc.Root, &written)
	if err != nil {
		return notes, err
	}
	crdv1.SetObjectDefaults_CustomResourceDefinition(&written)
	return notes, crdv1.Convert_v1_CustomResourceDefinition_To_apiextensions_CustomResourceDefinition(&written, into, nil)
}

func decodeV1beta1(doc Document, into *apiextensions.CustomResourceDefinition) ([]yamldoc.Note, error) {
	var written crdv1beta1.CustomResourceDefinition
	notes, err := apiserver.SchemaDecoder.Decode(doc.Root, &written)
	if err != nil {
		return notes, err
	}
	crdv1beta1.SetObjectDefaults_CustomResourceDefinition(&written)
	return notes, crdv1beta1.Convert_v1beta1_CustomResourceDefinition_To_apiextensions_CustomResourceDefinition(&written, into, nil)
}

// Schema returns the schema of a version, or nil.
func (c *CRD) Schema(version string) *apiextensions.JSONSchemaProps {
	validation, err := apiextensions.GetSchemaForVersion(&c.CustomResourceDefinition, version)
	if err != nil || validation == nil {
		return nil
	}
	return validation.OpenAPIV3Schema
}

// Refusal words one of the API server's errors for the file as it is written.
func (c *CRD) Refusal(err *field.Error) finding.Finding {
	path := c.writtenPath(err.Field)
	return c.Source.At("%s", path).Errorf("the API server refuses CRD %s: %s: %s", c.Name, path, apiserver.Reason(err))
}

// hoisted maps the fields that the server moves up into the spec, when all versions share them, to where v1 has them.
var hoisted = map[string]string{
	"spec.validation":               "spec.versions[0].schema",
	"spec.subresources":             "spec.versions[0].subresources",
	"spec.additionalPrinterColumns": "spec.versions[0].additionalPrinterColumns",
	"spec.selectableFields":         "spec.versions[0].selectableFields",
}

// writtenPath turns a field path of the server's form into that of the file.
func (c *CRD) writtenPath(path string) string {
	path = strings.Replace(path, ".conversion.webhookClientConfig", ".conversion.webhook.clientConfig", 1)
	if c.V1beta1 {
		return path
	}
	for inServer, inFile := range hoisted {
		if rest, ok := strings.CutPrefix(path, inServer); ok {
			return inFile + rest
		}
	}
	return path
}
