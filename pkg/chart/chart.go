// Package chart turns an upstream Helm chart into an operator's chart and a bundle's CRDs, and finds out what it renders.
package chart

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/render"
	"github.com/agones-operator/agones-olm/pkg/version"
)

const templatesDir = "templates/"

// withTimeLimit gives the context for one render.
func withTimeLimit() (context.Context, context.CancelFunc) {
	const limit = 30 * time.Second
	return context.WithTimeoutCause(context.Background(), limit, fmt.Errorf("the templates pass the limit of %s for one render", limit))
}

// InputFor describes the install that the example resource would make with a profile's values, on an empty cluster.
func InputFor(profile config.Profile, crds []render.CRD, v version.Version, cfg *config.Config) (render.Input, error) {
	values, err := asSpec(profile.Values)
	if err != nil {
		return render.Input{}, err
	}
	capabilities, err := capabilitiesOf(profile, crds, v, cfg)
	if err != nil {
		return render.Input{}, err
	}

	return render.Input{
		Release:      types.NamespacedName{Namespace: cfg.API.Namespace, Name: cfg.Chart.Name},
		Values:       values,
		Capabilities: capabilities,
		Now:          time.Unix(0, 0),
		Cluster:      newFakeCluster(cfg.API.Namespace),
		Generator:    &fakeGenerator{},
	}, nil
}

// asSpec gives values the types that they have when the controller reads them from a resource.
func asSpec(values config.Values) (map[string]any, error) {
	text, err := json.Marshal(values.Merged(nil))
	if err != nil {
		return nil, err
	}
	var spec map[string]any
	err = utiljson.Unmarshal(text, &spec)
	return spec, err
}

// Profiles returns the example, and then the config's profiles for a version, with their feature gates spelt out.
func Profiles(files fileset.Set, v version.Version, cfg *config.Config) ([]config.Profile, error) {
	profiles := []config.Profile{{Name: "example", Values: cfg.API.Example}}
	for _, profile := range cfg.Profiles {
		if !profile.Versions.Spans(v) {
			continue
		}
		if profile.AllFeatureGates {
			var err error
			profile.Values, err = withAllGates(profile.Values, files, v, cfg)
			if err != nil {
				return nil, err
			}
		}
		profiles = append(profiles, profile)
	}
	return profiles, nil
}

// documents splits rendered text where Helm does. Each document ends in one line break.
func documents(text string) []string {
	var docs []string
	for doc := range render.SplitDocuments(text) {
		end := len(strings.TrimRight(doc, " \n"))
		if strings.HasPrefix(doc[end:], "\n") {
			docs = append(docs, doc[:end+1]) // this spares copying a CRD
		} else {
			docs = append(docs, doc[:end]+"\n")
		}
	}
	return docs
}
