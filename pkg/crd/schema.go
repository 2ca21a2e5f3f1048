package crd

import (
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
)

// Schema is one version of a CRD, as the API server applies it to objects.
type Schema struct {
	structure *schema.Structural
	validator validation.SchemaValidator
}

// NewSchema fails for a schema that the API server would refuse too.
func NewSchema(given *apiextensionsv1.CustomResourceValidation) (Schema, error) {
	var props apiextensions.JSONSchemaProps
	if given.OpenAPIV3Schema != nil {
		if err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(given.OpenAPIV3Schema, &props, nil); err != nil {
			return Schema{}, err
		}
	}

	structure, err := schema.NewStructural(&props)
	if err != nil {
		return Schema{}, err
	}
	validator, _, err := validation.NewSchemaValidator(&props)
	return Schema{structure: structure, validator: validator}, err
}

// Misfits says what a stored object would lose, and why it could no longer be written. It changes the object.
func (s Schema) Misfits(object map[string]any) []string {
	var misfits []string
	for _, path := range pruning.PruneWithOptions(object, s.structure, true, schema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true}) {
		misfits = append(misfits, path+" would be lost")
	}

	defaulting.Default(object, s.structure)
	for _, fault := range validation.ValidateCustomResource(nil, object, s.validator) {
		misfits = append(misfits, fault.Error())
	}
	return misfits
}
