package crd

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/agones-operator/agones-olm/pkg/yamldoc"
)

// Definition decodes the whole CRD, which for a large one takes a tenth of a second.
func Definition(c CRD) (*apiextensionsv1.CustomResourceDefinition, error) {
	return definitionOf(c.root)
}

func definitionOf(root *yaml.Node) (*apiextensionsv1.CustomResourceDefinition, error) {
	data, err := yamldoc.JSON(root)
	if err != nil {
		return nil, err
	}

	// This pass puts the keys in order.
	var fields any
	if err := json.Unmarshal(data, &fields); err != nil {
		return nil, err
	}
	data, err = json.Marshal(fields)
	if err != nil {
		return nil, err
	}
	return decodeOrdered(data)
}

// refusals runs OLM v1's preflight.
func refusals(old, next CRD) ([]Refusal, error) {
	was, is := old.root, next.root
	// It also compares a CRD's served versions with each other, for which it needs them whole.
	if len(old.Served) < 2 && len(next.Served) < 2 {
		was, is = trimmed(old, next)
	}

	// It reads no metadata.
	nothing := &yaml.Node{Kind: yaml.MappingNode}
	live, oldErr := definitionOf(yamldoc.Replaced(was, nothing, "metadata"))
	wanted, nextErr := definitionOf(yamldoc.Replaced(is, nothing, "metadata"))
	if err := errors.Join(oldErr, nextErr); err != nil {
		return nil, err
	}
	return Preflight(live, wanted)
}

// judge gives each of a CRD's changes the preflight's verdict. A refusal that none of them explains becomes a change.
func judge(changes []located, refused []Refusal) []located {
	for _, refusal := range refused {
		explained := false
		for i, c := range changes {
			if c.explains(refusal) {
				changes[i].V1 = Refuses
				explained = true
			}
		}
		if !explained {
			changes = append(changes, located{Change: Change{Path: refusal.Path(), What: refusal.Message, V1: Refuses}})
		}
	}
	return slices.DeleteFunc(changes, func(c located) bool { return c.check == "description" && c.V1 == Accepts })
}

func (c located) explains(refusal Refusal) bool {
	if refusal.Check != checkUnhandled {
		return refusal.At == c.at && refusal.Check == c.check
	}
	// The preflight takes a map's value as one piece, and so refuses any change in it.
	inMapValue := strings.HasPrefix(c.at+".", refusal.At+".additionalProperties.")
	return inMapValue || refusal.At == c.at && !preflightHandles(c.check)
}
