package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"go.yaml.in/yaml/v3"

	builtin "github.com/agones-operator/agones-olm/config"
	"github.com/agones-operator/agones-olm/pkg/bounded"
	"github.com/agones-operator/agones-olm/pkg/yamldoc"
)

var (
	extensions = []string{".yaml", ".yml", ".json"}
	format     = yamldoc.Format{Name: "the config", Version: FormatVersion, Type: reflect.TypeFor[Config]()}
)

// Load reads the config that --config names: a file, a name in the project's config folder, or a built-in name.
func Load(project, nameOrFile string) (*Config, error) {
	file, err := locate(project, nameOrFile)
	if err != nil {
		return nil, err
	}
	if file == "" {
		return loadBuiltin(nameOrFile)
	}

	data, err := bounded.ReadFile(file, bounded.Settings)
	if err != nil {
		return nil, err
	}
	c, err := load(data, origin{filepath.Dir(file)})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return c, nil
}

// locate returns the config's file, or "" for a built-in one.
func locate(project, nameOrFile string) (string, error) {
	if filepath.Ext(nameOrFile) != "" || strings.ContainsAny(nameOrFile, `/\`) {
		if _, err := os.Stat(nameOrFile); err == nil || filepath.IsAbs(nameOrFile) {
			return nameOrFile, nil
		}
		return filepath.Join(project, nameOrFile), nil
	}

	found := ""
	for _, ext := range extensions {
		file := filepath.Join(project, "config", nameOrFile+ext)
		if _, err := os.Stat(file); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if found != "" {
			return "", fmt.Errorf("both %s and %s exist: remove one, or name one with --config", found, file)
		}
		found = file
	}
	return found, nil
}

func loadBuiltin(name string) (*Config, error) {
	data, err := readBuiltin(name)
	if err != nil {
		return nil, err
	}
	c, err := load(data, origin{})
	if err != nil {
		return nil, fmt.Errorf("built-in config %s: %w", name, err)
	}
	return c, nil
}

func load(data []byte, from origin) (*Config, error) {
	root, err := parse(data)
	if err != nil {
		return nil, err
	}

	c := &Config{origin: from}
	if base := yamldoc.Get(root, "extends"); base != nil {
		if err := c.extend(base.Value); err != nil {
			return nil, fmt.Errorf("line %d: extends: %w", base.Line, err)
		}
	}
	if err := c.apply(root); err != nil {
		return nil, err
	}

	p := &problems{root: root}
	p.add("adapt.overlay", c.read(&c.Adapt.Overlay))
	p.add("csv.icon", c.read(&c.CSV.Icon))
	c.fillDefaults()
	c.check(p)
	return c, p.err()
}

// parse returns a document that fits the type Config.
func parse(data []byte) (*yaml.Node, error) {
	root, err := yamldoc.ParseOne(data)
	if err != nil {
		return nil, err
	}
	if err := refusePasswords(root, ""); err != nil {
		return nil, err
	}

	var unversioned error
	if yamldoc.Get(root, "extends") == nil {
		unversioned = format.RequireVersion(root)
	}
	return root, errors.Join(unversioned, format.Conform(root))
}

// extend starts c from a built-in config.
func (c *Config) extend(name string) error {
	data, err := readBuiltin(name)
	if err != nil {
		return err
	}
	root, err := parse(data)
	if err != nil {
		return err
	}
	if yamldoc.Get(root, "extends") != nil {
		return errors.New("a built-in config cannot extend another: in the tool's own checkout, edit the whole file")
	}
	return c.apply(root)
}

// apply sets the keys that root has, and leaves the others.
func (c *Config) apply(root *yaml.Node) error {
	// The decoder would replace these trees' top-level keys whole, and so lose the base's safe defaults.
	defaults, crdValues := c.Adapt.Defaults, c.CRDs.Values
	c.Adapt.Defaults, c.CRDs.Values = nil, nil
	if err := root.Decode(c); err != nil {
		return err
	}
	c.Adapt.Defaults = defaults.Merged(c.Adapt.Defaults)
	c.CRDs.Values = crdValues.Merged(c.CRDs.Values)
	return nil
}

func readBuiltin(name string) ([]byte, error) {
	data, err := builtin.Files.ReadFile(name + ".yaml")
	if err != nil {
		return nil, fmt.Errorf("there is no config/%s.yaml, and the built-in configs are %s", name, strings.Join(builtinNames(), " and "))
	}
	return data, nil
}

func builtinNames() []string {
	names, _ := fs.Glob(builtin.Files, "*.yaml") // the pattern is well formed
	for i, name := range names {
		names[i] = strings.TrimSuffix(name, ".yaml")
	}
	return names
}
