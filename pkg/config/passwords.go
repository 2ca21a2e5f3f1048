package config

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/agones-operator/agones-olm/pkg/text"
)

var (
	// mayHoldPassword matches the keys whose content is the chart's own business, and the one that logs in.
	mayHoldPassword = regexp.MustCompile(`^\.(chart\.repository|adapt\.(defaults|edits)|crds\.values|profiles\.values|api\.example|csv\.owned\.example)$`)
	loneURL         = regexp.MustCompile(`^\s*[\w+.-]+://\S+\s*$`)
)

// refusePasswords finds the first value under node that is a URL with a password. Most of a config is published,
// and the rest may be quoted in an error.
func refusePasswords(node *yaml.Node, path string) error {
	if mayHoldPassword.MatchString(path) {
		return nil
	}

	switch node.Kind {
	case yaml.AliasNode:
		return refusePasswords(node.Alias, path)
	case yaml.SequenceNode:
		for _, item := range node.Content {
			if err := refusePasswords(item, path); err != nil {
				return err
			}
		}
	case yaml.MappingNode:
		for pair := range slices.Chunk(node.Content, 2) {
			if err := refusePasswords(pair[1], childPath(path, pair[0])); err != nil {
				return err
			}
		}
	default:
		if loneURL.MatchString(node.Value) && strings.Contains(text.Login(node.Value), ":") {
			return fmt.Errorf("line %d: credentials do not belong in %s; only chart.repository takes a login", node.Line, text.HideLogin(node.Value))
		}
	}
	return nil
}

func childPath(path string, key *yaml.Node) string {
	if key.Tag == "!!merge" {
		return path
	}
	return path + "." + key.Value
}
