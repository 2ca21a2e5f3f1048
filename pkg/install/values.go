package install

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"

	"helm.sh/helm/v4/pkg/strvals"
	kjson "sigs.k8s.io/json"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/internal/yamldoc"
	"github.com/agones-operator/agones-olm/pkg/operator"
)

// Values is what --values and --set give.
type Values struct {
	// files is nil if none was given.
	files config.Values
	sets  []string
}

// AddFile lays a file of chart values over the earlier ones.
func (v *Values) AddFile(text []byte) error {
	documents, err := yamldoc.Parse(text)
	if err != nil {
		return err
	}
	var values config.Values
	if len(documents) > 1 {
		return fmt.Errorf("it has %d documents, and values are one", len(documents))
	}
	for _, root := range documents {
		data, err := yamldoc.JSON(root)
		if err != nil {
			return err
		}
		if kjson.UnmarshalCaseSensitivePreserveInts(data, &values) != nil {
			return errors.New("it is not a mapping of chart values")
		}
	}
	if values["apiVersion"] != nil && values["kind"] != nil {
		return errors.New("it is a whole object; give only what goes under its spec")
	}
	v.files = v.files.Merged(values)
	return nil
}

// AddSet takes assignments in the syntax of Helm's --set.
func (v *Values) AddSet(text string) error {
	v.sets = append(v.sets, text)
	_, err := strvals.Parse(text)
	return err
}

func (v Values) given() bool { return v.files != nil || len(v.sets) > 0 }

// onto returns the spec to apply. Files replace the base, and --set changes only what it names.
func (v Values) onto(base config.Values) (config.Values, error) {
	if v.files != nil {
		base = v.files
	}
	// strvals writes into lists, which Merged would share with the base.
	data, err := json.Marshal(base.Merged(nil))
	spec := config.Values{}
	if err == nil {
		err = kjson.UnmarshalCaseSensitivePreserveInts(data, &spec)
	}
	if err != nil {
		return nil, err
	}
	for _, text := range v.sets {
		if err := strvals.ParseInto(text, spec); err != nil {
			return nil, misusef("--set %s: %w", text, err)
		}
	}
	return spec, nil
}

// checkValues holds the spec to the types of the CRD, which on a first install the server does not have yet.
func (p *plan) checkValues() error {
	var errs []error
	for _, field := range operator.Fields(p.Config) {
		value, _ := p.spec.Get(field.Path)
		var fits bool
		switch value := value.(type) {
		case nil:
			fits = true
		case map[string]any:
			fits = field.Type == "object"
		case []any:
			fits = field.Type == "strings"
		case bool:
			fits = field.Type == "boolean"
		case int64:
			fits = field.Type == "integer"
		case string:
			fits = field.Type == "string"
			if matches, err := regexp.MatchString(field.Pattern, value); fits && err == nil && !matches {
				errs = append(errs, misusef("the value %s is %q, which does not match %s", field.Path, value, field.Pattern))
			}
		}
		if !fits {
			errs = append(errs, misusef("the value %s is %v, and must be of type %s", field.Path, value, field.Type))
		}
	}
	return errors.Join(errs...)
}
