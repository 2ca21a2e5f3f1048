package check

import (
	"context"
	"reflect"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	crdv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	crdv1beta1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1beta1"
	crdvalidation "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/agones-operator/agones-olm/pkg/internal/yamldoc"
)

// crd is a CustomResourceDefinition in the API server's own form, with what its validation said.
type crd struct {
	apiextensions.CustomResourceDefinition
	source   *file
	v1beta1  bool
	refusals field.ErrorList
}

var crdDecoder = yamldoc.Decoder{Shapes: map[reflect.Type]reflect.Type{
	reflect.TypeFor[crdv1.JSONSchemaPropsOrArray](): reflect.TypeFor[crdv1.JSONSchemaProps](),
	reflect.TypeFor[crdv1.JSONSchemaPropsOrBool]():  reflect.TypeFor[crdv1.JSONSchemaProps](),
}}

func (f *file) decodeCRD() (err error) {
	c := &crd{source: f}
	apiVersion := f.text("apiVersion")
	switch apiVersion {
	case crdv1.SchemeGroupVersion.String():
		var written crdv1.CustomResourceDefinition
		if f.notes, err = crdDecoder.Decode(f.root, &written); err != nil {
			return err
		}
		crdv1.SetObjectDefaults_CustomResourceDefinition(&written)
		err = crdv1.Convert_v1_CustomResourceDefinition_To_apiextensions_CustomResourceDefinition(&written, &c.CustomResourceDefinition, nil)
	case crdv1beta1.SchemeGroupVersion.String():
		var written crdv1beta1.CustomResourceDefinition
		if f.notes, err = crdDecoder.Decode(f.root, &written); err != nil {
			return err
		}
		crdv1beta1.SetObjectDefaults_CustomResourceDefinition(&written)
		c.v1beta1 = true
		err = crdv1beta1.Convert_v1beta1_CustomResourceDefinition_To_apiextensions_CustomResourceDefinition(&written, &c.CustomResourceDefinition, nil)
	default:
		err = &yamldoc.Error{Line: f.at("apiVersion").line, Reason: "a CRD's apiVersion must be apiextensions.k8s.io/v1, not " + apiVersion}
	}
	if err != nil {
		return err
	}
	c.refusals = crdvalidation.ValidateCustomResourceDefinition(context.Background(), &c.CustomResourceDefinition)
	f.crd, f.object = c, &unstructured.Unstructured{}
	f.object.SetAPIVersion(apiVersion)
	f.object.SetKind(crdKind)
	f.object.SetName(c.Name)
	return nil
}

// schema returns the schema of a version, or nil.
func (c *crd) schema(version string) *apiextensions.JSONSchemaProps {
	validation, err := apiextensions.GetSchemaForVersion(&c.CustomResourceDefinition, version)
	if err != nil || validation == nil {
		return nil
	}
	return validation.OpenAPIV3Schema
}

// refusal words one of the API server's errors for the file as it is written.
func (c *crd) refusal(err *field.Error) Finding {
	written := strings.Replace(err.Field, ".conversion.webhookClientConfig", ".conversion.webhook.clientConfig", 1)
	if !c.v1beta1 {
		// The server moves what all versions share up into the spec.
		for hoisted, inVersion := range map[string]string{"validation": "schema", "subresources": "subresources",
			"additionalPrinterColumns": "additionalPrinterColumns", "selectableFields": "selectableFields"} {
			if rest, ok := strings.CutPrefix(written, "spec."+hoisted); ok {
				written = "spec.versions[0]." + inVersion + rest
			}
		}
	}
	brief := *err
	if kind := reflect.Indirect(reflect.ValueOf(err.BadValue)).Kind(); kind == reflect.Struct || kind == reflect.Slice {
		brief.BadValue = field.OmitValueType{}
	}
	return c.source.at("%s", written).errorf("the API server refuses CRD %s: %s: %s", c.Name, written, brief.ErrorBody())
}

func (b *bundle) crdNamed(name string) *crd {
	for _, c := range b.crds {
		if c.Name == name {
			return c
		}
	}
	return nil
}
