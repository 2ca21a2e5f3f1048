package apiserver

import (
	"reflect"
	"slices"
	"sync"

	"github.com/operator-framework/api/crds"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	crdv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metavalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/agones-operator/agones-olm/pkg/yamldoc"
)

// SchemaDecoder decodes CRDs and their schemas.
var SchemaDecoder = yamldoc.Decoder{
	Shapes: map[reflect.Type]reflect.Type{
		reflect.TypeFor[crdv1.JSONSchemaPropsOrArray](): reflect.TypeFor[crdv1.JSONSchemaProps](),
		reflect.TypeFor[crdv1.JSONSchemaPropsOrBool]():  reflect.TypeFor[crdv1.JSONSchemaProps](),
	},
	// Descriptions are most of a CRD, and neither the API server nor a rule reads them.
	Prose: map[reflect.Type]string{reflect.TypeFor[crdv1.JSONSchemaProps](): "description"},
}

// Prepare does ahead of time what the first call of CSV would.
func Prepare() { _, _ = csvSchema() }

// csvSchema is that of the CRD which OLM installs for ClusterServiceVersions.
var csvSchema = sync.OnceValues(func() (*apiextensions.JSONSchemaProps, error) {
	root, err := yamldoc.ParseOne(crds.MustAsset("operators.coreos.com_clusterserviceversions.yaml"))
	if err != nil {
		return nil, err
	}

	var written crdv1.JSONSchemaProps
	if _, err := SchemaDecoder.Decode(yamldoc.Find(root, "spec.versions[0].schema.openAPIV3Schema"), &written); err != nil {
		return nil, err
	}
	schema := &apiextensions.JSONSchemaProps{}
	return schema, crdv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(&written, schema, nil)
})

// CSV returns why the server would refuse a ClusterServiceVersion. It takes the Go type because that is what OLM sends:
// unknown fields are gone by then, and a required text that was left out has become an empty one.
func CSV(csv *v1alpha1.ClusterServiceVersion) field.ErrorList {
	schema, err := csvSchema()
	if err != nil {
		return field.ErrorList{field.InternalError(nil, err)}
	}
	object, err := runtime.DefaultUnstructuredConverter.ToUnstructured(csv)
	if err != nil {
		return field.ErrorList{field.InternalError(nil, err)}
	}

	const discardStatus = true
	_, refusals := CustomResource(object, schema, discardStatus)
	return slices.Concat(Metadata(csv), refusals)
}

// Metadata checks that of a new custom resource, which takes no schema. The namespace is left to the caller.
func Metadata(object metav1.Object) field.ErrorList {
	hasNamespace := object.GetNamespace() != ""
	refusals := metavalidation.ValidateObjectMetaAccessor(object, hasNamespace, metavalidation.NameIsDNSSubdomain, field.NewPath("metadata"))
	return slices.Concat(Unversioned(object), refusals)
}
