package config

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/agones-operator/agones-olm/pkg/bounded"
	"github.com/agones-operator/agones-olm/pkg/yamldoc"
)

// Waiver sets aside the findings of one rule: all of them, or only those in a File or about an Object.
type Waiver struct {
	Rule   string `yaml:"rule" doc:"Rule name, as validate --list prints it."`
	Reason string `yaml:"reason" doc:"Why it does not apply."`
	File   string `yaml:"file" doc:"Only in this file or folder: the end of its path, in which * stands for part of a name."`
	Object string `yaml:"object" doc:"Only about this object: KIND/NAME, in which * stands for any text."`
}

// LoadWaivers reads the waivers of the config that --config names. That may be a file with nothing else, which no other command can use.
func LoadWaivers(project, nameOrFile string) ([]Waiver, error) {
	file, root := readIfOnlyWaivers(project, nameOrFile)
	if root == nil {
		c, err := Load(project, nameOrFile)
		if err != nil {
			return nil, err
		}
		return c.Waivers, nil
	}

	waivers, err := decodeWaivers(root)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return waivers, nil
}

// readIfOnlyWaivers returns no root for any other config, or for one that cannot be read, which Load explains.
func readIfOnlyWaivers(project, nameOrFile string) (file string, root *yaml.Node) {
	file, err := locate(project, nameOrFile)
	if err != nil || file == "" {
		return "", nil
	}
	data, err := bounded.ReadFile(file, bounded.Settings)
	if err != nil {
		return "", nil
	}
	root, err = yamldoc.ParseOne(data)
	if err != nil || root.Kind != yaml.MappingNode {
		return "", nil
	}

	for pair := range slices.Chunk(root.Content, 2) {
		if key := pair[0].Value; key != "waivers" && key != "formatVersion" {
			return "", nil
		}
	}
	return file, root
}

func decodeWaivers(root *yaml.Node) ([]Waiver, error) {
	if err := format.Conform(root); err != nil {
		return nil, err
	}
	var c Config
	if err := root.Decode(&c); err != nil {
		return nil, err
	}

	p := &problems{root: root}
	checkWaivers(p, c.Waivers)
	return c.Waivers, p.err()
}

func checkWaivers(p *problems, waivers []Waiver) {
	for i, waiver := range waivers {
		key := fmt.Sprintf("waivers[%d]", i)
		p.require(key+".rule", waiver.Rule)
		p.require(key+".reason", waiver.Reason)

		if _, err := path.Match(waiver.File, ""); err != nil {
			p.addf(key+".file", "%q is not a valid pattern", waiver.File)
		}
		if waiver.Object != "" && !strings.Contains(waiver.Object, "/") {
			p.addf(key+".object", "%q must be KIND/NAME, as in Service/metrics", waiver.Object)
		}
	}
}
