package config

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	builtin "github.com/agones-operator/agones-olm/config"
	"github.com/agones-operator/agones-olm/pkg/internal/fileset"
)

// Init writes a built-in config and its files into the project for editing, and returns their paths.
// Unless overwrite is set, it writes nothing if any of them exists.
func Init(project, name string, overwrite bool) ([]string, error) {
	if !slices.Contains(builtinNames(), name) {
		return nil, fmt.Errorf("%q is not a built-in config; those are %s", name, strings.Join(builtinNames(), " and "))
	}
	files, err := fileset.Read(builtin.Files)
	if err != nil {
		return nil, err
	}
	var names, paths []string
	for _, file := range files.Names() {
		if file != name+".yaml" && file != "schema.json" && !strings.HasPrefix(file, name+"/") {
			continue
		}
		target := filepath.Join(project, "config", file)
		if _, err := os.Lstat(target); err == nil && !overwrite && file != "schema.json" {
			return nil, fmt.Errorf("%s: %w; --force overwrites it", target, fs.ErrExist)
		}
		names, paths = append(names, file), append(paths, target)
	}
	for i, file := range names {
		if err := fileset.WriteFile(paths[i], files[file]); err != nil {
			return nil, err
		}
	}
	return paths, nil
}
