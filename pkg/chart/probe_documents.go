package chart

import (
	"github.com/agones-operator/agones-olm/pkg/config"
)

// Document is a rendered object, whole.
type Document struct {
	Object
	JSON []byte
}

// Documents returns the objects and hooks of one profile's first render.
func (p *Probe) Documents(profile config.Profile) ([]Document, error) {
	installed, err := p.install(profile)
	if err != nil {
		return nil, err
	}

	var documents []Document
	for _, rendered := range installed.Objects {
		rendered.Template = p.sourceOf(rendered.Template)
		o, err := describe(rendered, p.chart.Settings.CRDs)
		if err != nil {
			return nil, err
		}
		data, err := rendered.MarshalJSON()
		if err != nil {
			return nil, err
		}
		documents = append(documents, Document{Object: o, JSON: data})
	}
	return documents, nil
}
