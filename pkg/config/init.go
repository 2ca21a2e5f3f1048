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

// schemaFile is shared by every config, and nobody edits it.
const schemaFile = "schema.json"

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
	names := slices.DeleteFunc(files.Names(), func(file string) bool { return !belongsTo(name, file) })

	var paths []string
	for _, file := range names {
		target := filepath.Join(project, "config", file)
		mayReplace := overwrite || file == schemaFile
		if _, err := os.Lstat(target); err == nil && !mayReplace {
			return nil, fmt.Errorf("%s: %w; --force overwrites it", target, fs.ErrExist)
		}
		paths = append(paths, target)
	}

	for i, file := range names {
		if err := fileset.WriteFile(paths[i], files[file]); err != nil {
			return nil, err
		}
	}
	return paths, nil
}

func belongsTo(config, file string) bool {
	return file == config+".yaml" || file == schemaFile || strings.HasPrefix(file, config+"/")
}
