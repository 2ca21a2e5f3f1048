package scaffold

import (
	"bytes"
	"embed"
	"fmt"
	"strings"
	"text/template"

	"go.yaml.in/yaml/v3"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/version"
)

//go:embed templates
var templates embed.FS

// configFiles writes only the keys that the scaffolder has set, each with what a newcomer needs to know of it.
func configFiles(cfg *config.Config, newest version.Version) (fileset.Set, error) {
	text, err := fill("config.yaml.tmpl", struct {
		*config.Config
		Newest version.Version
	}{cfg, newest})
	return fileset.Set{cfg.Chart.Name + ".yaml": text}, err
}

func fill(name string, data any) ([]byte, error) {
	parsed, err := template.New(name).Funcs(template.FuncMap{"flow": flow, "at": at}).ParseFS(templates, "templates/"+name)
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	if err := parsed.Execute(&text, data); err != nil {
		return nil, fmt.Errorf("writing the config: %w", err)
	}
	return text.Bytes(), nil
}

// flow gives a value as YAML on one line. The encoder quotes whatever the chart's text needs.
func flow(value any) (string, error) {
	// Only inside a list does it know that a comma or a bracket needs quotes.
	var list yaml.Node
	if err := list.Encode([]any{value}); err != nil {
		return "", err
	}
	list.Style = yaml.FlowStyle
	text, err := encode(&list)
	return strings.TrimSuffix(strings.TrimPrefix(text, "["), "]"), err
}

// at gives the value of a key that is indented so far: on the key's line if it is short, and otherwise below it.
func at(indent int, value any) (string, error) {
	var node yaml.Node
	if err := node.Encode(map[string]any{"key": value}); err != nil {
		return "", err
	}
	if err := foldShort(node.Content[1], indent); err != nil {
		return "", err
	}

	text, err := encode(&node)
	lines := strings.Split(strings.TrimPrefix(text, "key:"), "\n")
	for i := 1; i < len(lines); i++ {
		if lines[i] != "" {
			lines[i] = strings.Repeat(" ", indent) + lines[i]
		}
	}
	return strings.Join(lines, "\n"), err
}

func foldShort(node *yaml.Node, indent int) error {
	const width = 100
	if node.Kind == yaml.ScalarNode {
		return nil
	}
	line, err := flow(node)
	if err != nil || indent+len(line) <= width {
		node.Style = yaml.FlowStyle
		return err
	}

	for _, child := range node.Content {
		if err := foldShort(child, indent+2); err != nil {
			return err
		}
	}
	return nil
}

func encode(node *yaml.Node) (string, error) {
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	if err := encoder.Encode(node); err != nil {
		return "", err
	}
	err := encoder.Close()
	return strings.TrimSuffix(text.String(), "\n"), err
}
