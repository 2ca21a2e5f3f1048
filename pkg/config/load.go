package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"strings"

	builtin "github.com/agones-operator/agones-olm/config"
	"github.com/agones-operator/agones-olm/pkg/internal/bounded"
	"github.com/agones-operator/agones-olm/pkg/internal/yamldoc"
)

var (
	extensions = []string{".yaml", ".yml", ".json"}
	format     = yamldoc.Format{Name: "the config", Version: FormatVersion, Type: reflect.TypeFor[Config]()}
)

// File is a file that a config names.
type File struct {
	Path string
	Data []byte
}

// UnmarshalText takes the path. Load reads the data.
func (f *File) UnmarshalText(text []byte) error {
	*f = File{Path: string(text)}
	return nil
}

// ImageType returns the media type of an icon, or "" if it is of no supported kind.
func (f File) ImageType() string {
	return map[string]string{".svg": "image/svg+xml", ".png": "image/png"}[strings.ToLower(path.Ext(f.Path))]
}

// origin is the folder that a config's relative paths start from; empty for a built-in config.
type origin struct{ dir string }

// Load reads the config that --config names: a file, a name in the project's config folder, or a built-in name.
func Load(project, nameOrFile string) (*Config, error) {
	file, err := locate(project, nameOrFile)
	if err != nil {
		return nil, err
	}
	c, label := &Config{}, file
	if file == "" {
		label, err = "built-in config "+nameOrFile, c.decodeBuiltin(nameOrFile)
	} else {
		c.origin, err = origin{filepath.Dir(file)}, c.decodeFile(file)
	}
	if err == nil {
		err = errors.Join(c.read(&c.Adapt.Overlay, "adapt.overlay"), c.read(&c.CSV.Icon, "csv.icon"), c.check())
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", label, err)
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
	var found []string
	for _, ext := range extensions {
		file := filepath.Join(project, "config", nameOrFile+ext)
		if _, err := os.Stat(file); !errors.Is(err, fs.ErrNotExist) {
			found = append(found, file)
		}
	}
	if len(found) > 1 {
		return "", fmt.Errorf("both %s and %s exist: remove one, or name one with --config", found[0], found[1])
	}
	return strings.Join(found, ""), nil
}

func (c *Config) decodeFile(file string) error {
	data, err := bounded.ReadFile(file, bounded.Settings)
	if err != nil {
		return err
	}
	return c.decode(data)
}

func (c *Config) decodeBuiltin(name string) error {
	data, err := builtin.Files.ReadFile(name + ".yaml")
	if err != nil {
		return fmt.Errorf("there is no config/%s.yaml, and the built-in configs are %s", name, strings.Join(builtinNames(), " and "))
	}
	return c.decode(data)
}

func (c *Config) decode(data []byte) error {
	root, err := yamldoc.ParseOne(data)
	if err != nil {
		return err
	}
	if err := refusePasswords(root, ""); err != nil {
		return err
	}
	var unversioned error
	if yamldoc.Get(root, "extends") == nil {
		unversioned = format.RequireVersion(root)
	}
	if err := errors.Join(unversioned, format.Conform(root)); err != nil {
		return err
	}
	if base := yamldoc.Get(root, "extends"); base != nil {
		if c.Extends != "" {
			return errors.New("a built-in config cannot extend another: in the tool's own checkout, edit the whole file")
		}
		c.Extends = base.Value
		if err := c.decodeBuiltin(base.Value); err != nil {
			return fmt.Errorf("line %d: extends: %w", base.Line, err)
		}
	}
	// The decoder would replace these trees' top-level keys whole, and so lose the base's safe defaults.
	defaults, crdValues := c.Adapt.Defaults, c.CRDs.Values
	c.Adapt.Defaults, c.CRDs.Values = nil, nil
	if err := root.Decode(c); err != nil {
		return err
	}
	c.Adapt.Defaults, c.CRDs.Values = defaults.Merged(c.Adapt.Defaults), crdValues.Merged(c.CRDs.Values)
	return nil
}

func (c *Config) read(f *File, key string) (err error) {
	if f.Path == "" {
		return nil
	}
	if onDisk, embedded := c.Resolve(f.Path); embedded != "" {
		f.Data, err = builtin.Files.ReadFile(embedded)
	} else {
		f.Data, err = bounded.ReadFile(onDisk, bounded.Settings)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", key, err)
	}
	return nil
}

// Resolve finds a path that the config names: beside the config file, or else among the built-in files.
// Exactly one result is set.
func (c *Config) Resolve(name string) (onDisk, embedded string) {
	if filepath.IsAbs(name) {
		return name, ""
	}
	onDisk = filepath.Join(c.origin.dir, name)
	if _, err := os.Stat(onDisk); err == nil && c.origin.dir != "" {
		return onDisk, ""
	}
	if _, err := fs.Stat(builtin.Files, path.Clean(name)); err == nil {
		return "", path.Clean(name)
	}
	return onDisk, ""
}

func builtinNames() []string {
	names, _ := fs.Glob(builtin.Files, "*.yaml") // the pattern is well formed
	for i, name := range names {
		names[i] = strings.TrimSuffix(name, ".yaml")
	}
	return names
}
