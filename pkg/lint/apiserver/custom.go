package apiserver

import (
	"context"
	"reflect"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	resourcevalidation "k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
)

// isResourceRoot tells the server's code that an object is a whole resource, with metadata.
const isResourceRoot = true

// CustomResource takes a new resource through the server's steps: prune, default, validate. It changes the object,
// and returns the paths that it dropped. discardStatus says that the status is a subresource.
func CustomResource(object map[string]any, schema *apiextensions.JSONSchemaProps, discardStatus bool) (dropped []string, refusals field.ErrorList) {
	schema = narrow(schema, []any{object})
	shape, err := structural.NewStructural(schema)
	if err != nil {
		return nil, field.ErrorList{field.InternalError(nil, err)}
	}
	validator, _, err := resourcevalidation.NewSchemaValidator(schema)
	if err != nil {
		return nil, field.ErrorList{field.InternalError(nil, err)}
	}

	tracking := structural.UnknownFieldPathOptions{TrackUnknownFieldPaths: true}
	dropped = pruning.PruneWithOptions(object, shape, isResourceRoot, tracking)
	defaulting.PruneNonNullableNullsWithoutDefaults(object, shape)
	defaulting.Default(object, shape)
	if discardStatus {
		delete(object, "status")
	}

	refusals = resourcevalidation.ValidateCustomResource(nil, object, validator)
	refusals = append(refusals, listtype.ValidateListSetsAndMaps(nil, shape, object)...)
	if len(refusals) > 0 {
		return dropped, refusals
	}

	// CEL rules run only on an object that fits its schema.
	rules := cel.NewValidator(shape, isResourceRoot, celconfig.PerCallLimit)
	refusals, _ = rules.Validate(context.Background(), nil, shape, object, nil, celconfig.RuntimeCELCostBudget)
	return dropped, refusals
}

// narrow returns the schema without the properties that none of the values has. The server prepares validators for a
// whole schema, which takes far longer than to run them. What a rule or a default could bring into play stays.
func narrow(schema *apiextensions.JSONSchemaProps, values []any) *apiextensions.JSONSchemaProps {
	if schema == nil || len(schema.XValidations) > 0 || schema.Default != nil {
		return schema
	}

	var items []any
	members := map[string][]any{}
	for _, value := range values {
		switch value := value.(type) {
		case []any:
			items = append(items, value...)
		case map[string]any:
			for key, member := range value {
				members[key] = append(members[key], member)
			}
		}
	}

	narrowed := *schema
	if schema.Items != nil {
		narrowed.Items = &apiextensions.JSONSchemaPropsOrArray{Schema: narrow(schema.Items.Schema, items)}
	}
	if len(schema.Properties) > 0 {
		narrowed.Properties = map[string]apiextensions.JSONSchemaProps{}
	}
	for name, property := range schema.Properties {
		if len(members[name]) > 0 || property.Default != nil {
			narrowed.Properties[name] = *narrow(&property, members[name])
		}
	}
	return &narrowed
}

// Reason words a refusal without its field, and without a value that would fill the screen.
func Reason(refusal *field.Error) string {
	brief := *refusal
	kind := reflect.Indirect(reflect.ValueOf(refusal.BadValue)).Kind()
	if kind == reflect.Struct || kind == reflect.Slice {
		brief.BadValue = field.OmitValueType{}
	}

	// What follows is the pattern of a name, which the words before it have described.
	reason, _, _ := strings.Cut(brief.ErrorBody(), " (e.g. ")
	return reason
}
