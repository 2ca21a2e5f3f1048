package crd

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/agones-operator/agones-olm/pkg/memo"
	"github.com/agones-operator/agones-olm/pkg/preflight"
	"github.com/agones-operator/agones-olm/pkg/yamldoc"
)

// Definition decodes the whole CRD, which for a large one takes a tenth of a second.
func Definition(c CRD) (*apiextensionsv1.CustomResourceDefinition, error) {
	data, err := yamldoc.JSON(c.root)
	if err != nil {
		return nil, err
	}
	return decode(data)
}

func decode(data []byte) (*apiextensionsv1.CustomResourceDefinition, error) {
	// This pass puts the keys in order.
	var fields any
	if err := json.Unmarshal(data, &fields); err != nil {
		return nil, err
	}
	data, err := json.Marshal(fields)
	if err != nil {
		return nil, err
	}
	return preflight.Decode(data)
}

// refusals runs OLM v1's preflight.
func refusals(old, next CRD) ([]preflight.Refusal, error) {
	was, is := old.root, next.root
	// It also compares a CRD's served versions with each other, for which it needs them whole.
	if len(old.Served) < 2 && len(next.Served) < 2 {
		was, is = trimmed(old, next)
	}

	// It reads no metadata, which alone tells the patches of a minor apart.
	nothing := &yaml.Node{Kind: yaml.MappingNode}
	before, oldErr := yamldoc.JSON(yamldoc.Replaced(was, nothing, "metadata"))
	after, nextErr := yamldoc.JSON(yamldoc.Replaced(is, nothing, "metadata"))
	if err := errors.Join(oldErr, nextErr); err != nil {
		return nil, err
	}

	return verdicts.Get(question{sha256.Sum256(before), sha256.Sum256(after)}, func() ([]preflight.Refusal, error) {
		live, oldErr := decode(before)
		wanted, nextErr := decode(after)
		if err := errors.Join(oldErr, nextErr); err != nil {
			return nil, err
		}
		return preflight.Run(live, wanted)
	})
}

// question holds the digests of the two CRDs that the preflight is given.
type question struct{ before, after [sha256.Size]byte }

var verdicts = memo.NewRecent[question, []preflight.Refusal](32)

// judge gives each of a CRD's changes the preflight's verdict. A refusal that none of them explains becomes a change.
func judge(changes []located, refused []preflight.Refusal) []located {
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

func (c located) explains(refusal preflight.Refusal) bool {
	if refusal.Check != preflight.Unhandled {
		return refusal.At == c.at && refusal.Check == c.check
	}
	// The preflight takes a map's value as one piece, and so refuses any change in it.
	inMapValue := strings.HasPrefix(c.at+".", refusal.At+".additionalProperties.")
	return inMapValue || refusal.At == c.at && !preflight.Handles(c.check)
}
