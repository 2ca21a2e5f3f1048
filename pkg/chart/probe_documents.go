package chart

import (
	"fmt"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/yamldoc"
)

// Document is a rendered object, whole.
type Document struct {
	Object
	JSON []byte
}

// Documents returns the objects and hooks of one profile's first render.
func (p *Probe) Documents(profile config.Profile) ([]Document, error) {
	p.standIns = standIns{}
	live := p.newCluster(map[Lookup]bool{})
	if _, err := p.apply(live, profile, installed); err != nil {
		return nil, err
	}

	var documents []Document
	for _, o := range live.objects {
		data, err := yamldoc.JSON(o.node)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", o.Object, err)
		}
		documents = append(documents, Document{Object: o.Object, JSON: data})
	}
	return documents, nil
}
