package mirror

import (
	"encoding/json"
	"path"
	"slices"
	"strings"
)

// scope is the repositories in one namespace, and the namespace that their signatures name.
type scope struct {
	Namespace, SignedAs string
	Repositories        []string
}

// SignedName returns what the signatures in one of the repositories call it.
func (s scope) SignedName(repository string) string {
	return path.Join(s.SignedAs, path.Base(repository))
}

// FitsOpenShift reports whether a ClusterImagePolicy can name both hosts. It takes only localhost without a domain.
func (s scope) FitsOpenShift() bool {
	return !slices.ContainsFunc([]string{s.Namespace, s.SignedAs}, func(namespace string) bool {
		host, _, _ := strings.Cut(namespace, "/")
		name, _, _ := strings.Cut(host, ":")
		return name != "localhost" && !strings.Contains(name, ".")
	})
}

// These are the parts of containers-policy.json(5) that we write.
type (
	policy struct {
		Default    []requirement                       `json:"default"`
		Transports map[string]map[string][]requirement `json:"transports"`
	}
	requirement struct {
		Type           string   `json:"type"`
		KeyData        string   `json:"keyData,omitempty"`
		SignedIdentity identity `json:"signedIdentity,omitzero"`
	}
	identity struct {
		Type         string `json:"type"`
		Prefix       string `json:"prefix,omitempty"`
		SignedPrefix string `json:"signedPrefix,omitempty"`
	}
)

// policy requires our key of our repositories, and leaves every other image as a node's own default does.
func (c cluster) policy() ([]byte, error) {
	if len(c.Scopes) == 0 {
		return nil, nil
	}

	required := map[string][]requirement{}
	for _, s := range c.Scopes {
		signedAs := identity{Type: "matchRepoDigestOrExact"}
		if s.Namespace != s.SignedAs {
			signedAs = identity{Type: "remapIdentity", Prefix: s.Namespace, SignedPrefix: s.SignedAs}
		}
		for _, repository := range s.Repositories {
			required[repository] = []requirement{{Type: "sigstoreSigned", KeyData: c.Key, SignedIdentity: signedAs}}
		}
	}

	data, err := json.MarshalIndent(policy{
		Default:    []requirement{{Type: "insecureAcceptAnything"}},
		Transports: map[string]map[string][]requirement{"docker": required},
	}, "", "  ")
	return append(data, '\n'), err
}
