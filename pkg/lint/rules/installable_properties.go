package rules

import (
	"encoding/json"
	"errors"
	"regexp"
	"strings"

	"github.com/blang/semver/v4"
	"github.com/operator-framework/operator-registry/alpha/property"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
	"github.com/agones-operator/agones-olm/pkg/yamldoc"
)

// declared is a property that opm copies from the bundle to its catalog entry.
type declared struct {
	property.Property
	at finding.Place
	// spelling is a single value as it is written, before YAML has made a number of it.
	spelling string
}

// propertiesOf gathers them from metadata/ and from the CSV's annotation.
func propertiesOf(b *load.Bundle) []declared {
	var all []declared
	for i, p := range b.Properties {
		each := declared{Property: property.Property{Type: p.Type, Value: p.Value}, at: b.PropertiesFile.At("properties[%d]", i)}
		if list := yamldoc.Get(b.PropertiesFile.Root, "properties"); list != nil && i < len(list.Content) {
			each.spelling = load.Document{Root: list.Content[i]}.Text("value")
		}
		all = append(all, each)
	}

	var annotated []property.Property
	_ = json.Unmarshal([]byte(b.CSV.Annotations["olm.properties"]), &annotated) // opm passes over what it cannot read here
	for _, p := range annotated {
		all = append(all, declared{Property: p, at: b.At("metadata.annotations[olm.properties]"), spelling: string(p.Value)})
	}
	return all
}

func checkProperties(b *load.Bundle) []finding.Finding {
	var found []finding.Finding
	for _, p := range propertiesOf(b) {
		if required, _ := requirementOf(p.Property); required != nil {
			continue // the rule requirements reads it
		}

		needsValue := p.Type == property.TypePackage || p.Type == property.TypeGVK
		_, err := property.Parse([]property.Property{p.Property})
		switch {
		case len(p.Value) == 0 && needsValue:
			found = append(found, p.at.Errorf("opm refuses this %s property, which has no value", p.Type))
		case len(p.Value) > 0 && err != nil:
			found = append(found, p.at.Errorf("opm refuses this %s property, whose value has the wrong form: %s", p.Type, p.Value))
		}
	}
	return found
}

const maxOpenShiftVersion = "olm.maxOpenShiftVersion"

// losesZero matches a bare number that is written shorter once it has been read.
var losesZero = regexp.MustCompile(`^\d+\.\d+0$`)

func checkMaxOpenShiftVersion(b *load.Bundle) []finding.Finding {
	const consequence = "so OpenShift refuses minor upgrades while the operator is installed"

	var found []finding.Finding
	first := ""
	for _, p := range propertiesOf(b) {
		if p.Type != maxOpenShiftVersion {
			continue
		}
		value := string(p.Value)
		isBare := !strings.HasPrefix(value, `"`)
		err := checkMinorVersion(strings.Trim(value, `"`))

		switch {
		case first != "" && value != first:
			found = append(found, p.at.Errorf("%s is given twice, as %s and %s, %s", p.Type, first, value, consequence).WithRemedy("Keep one."))
		case isBare && losesZero.MatchString(p.spelling):
			found = append(found, p.at.Errorf("the bare %s reaches the catalog as %s, %s", p.spelling, strings.TrimRight(p.spelling, "0"), consequence).
				WithRemedy("Write it in quotes: %q.", p.spelling))
		case value == "":
			found = append(found, p.at.Errorf("%s has no value, %s", p.Type, consequence))
		case err != nil:
			found = append(found, p.at.Errorf("%s %s %v, %s", p.Type, value, err, consequence))
		}
		if first == "" {
			first = value
		}
	}
	return found
}

// checkMinorVersion reads a version as OLM's OpenShift controller does.
func checkMinorVersion(text string) error {
	version, err := semver.ParseTolerant(text)
	switch {
	case err != nil:
		return errors.New("is no version")
	case version.Patch != 0 || len(version.Pre) > 0:
		return errors.New("has more than a major and a minor version")
	}
	return nil
}
