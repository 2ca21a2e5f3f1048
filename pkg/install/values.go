package install

import (
	"encoding/json"
	"errors"
	"fmt"

	"helm.sh/helm/v4/pkg/strvals"
	kjson "sigs.k8s.io/json"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/yamldoc"
)

// Values is what --values and --set give.
type Values struct {
	// files is nil if none was given.
	files config.Values
	sets  []string
}

// AddFile lays a file of chart values over the earlier ones.
func (v *Values) AddFile(text []byte) error {
	values, err := parseValues(text)
	if err != nil {
		return err
	}
	if values["apiVersion"] != nil && values["kind"] != nil {
		return errors.New("it is a whole object; give only what goes under its spec")
	}

	v.files = v.files.Merged(values)
	return nil
}

func parseValues(text []byte) (config.Values, error) {
	documents, err := yamldoc.Parse(text)
	if err != nil || len(documents) == 0 {
		return nil, err
	}
	if len(documents) > 1 {
		return nil, fmt.Errorf("it has %d documents, and values are one", len(documents))
	}

	data, err := yamldoc.JSON(documents[0])
	if err != nil {
		return nil, err
	}
	var values config.Values
	if kjson.UnmarshalCaseSensitivePreserveInts(data, &values) != nil {
		return nil, errors.New("it is not a mapping of chart values")
	}
	return values, nil
}

// AddSet takes assignments in the syntax of Helm's --set.
func (v *Values) AddSet(text string) error {
	v.sets = append(v.sets, text)
	_, err := strvals.Parse(text)
	return err
}

// hasFiles reports whether --values was given.
func (v Values) hasFiles() bool {
	return v.files != nil
}

// isGiven reports whether --values or --set was given.
func (v Values) isGiven() bool {
	return v.hasFiles() || len(v.sets) > 0
}

// Spec returns the resource's spec to apply. Files replace the base, and --set changes only what it names.
func (v Values) Spec(base config.Values) (config.Values, error) {
	if v.hasFiles() {
		base = v.files
	}
	spec, err := plainValues(base)
	if err != nil {
		return nil, err
	}

	for _, text := range v.sets {
		if err := strvals.ParseInto(text, spec); err != nil {
			return nil, usageErrorf("--set %s: %w", text, err)
		}
	}
	// --set cannot spell an empty list, and the API server refuses a null for these.
	own, _ := spec["operator"].(map[string]any)
	for _, list := range []string{"valuesFrom", "patches"} {
		if value, isSet := own[list]; isSet && value == nil {
			own[list] = []any{}
		}
	}
	return spec, nil
}

// plainValues returns a copy that has only JSON's own types, and shares no list with the original.
func plainValues(values config.Values) (config.Values, error) {
	data, err := json.Marshal(values.Merged(nil))
	if err != nil {
		return nil, err
	}

	copied := config.Values{}
	err = kjson.UnmarshalCaseSensitivePreserveInts(data, &copied)
	return copied, err
}
