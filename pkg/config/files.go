package config

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	builtin "github.com/agones-operator/agones-olm/config"
	"github.com/agones-operator/agones-olm/pkg/bounded"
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

var imageTypes = map[string]string{".svg": "image/svg+xml", ".png": "image/png"}

// ImageType returns the media type of an icon, or "" if it is of no supported kind.
func (f File) ImageType() string {
	return imageTypes[strings.ToLower(path.Ext(f.Path))]
}

// origin is the folder that a config's relative paths start from; empty for a built-in config.
type origin struct{ dir string }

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

// read fills in the data of a file, if the config names one.
func (c *Config) read(f *File) (err error) {
	if f.Path == "" {
		return nil
	}

	onDisk, embedded := c.Resolve(f.Path)
	if embedded != "" {
		f.Data, err = builtin.Files.ReadFile(embedded)
	} else {
		f.Data, err = bounded.ReadFile(onDisk, bounded.Settings)
	}
	return err
}
