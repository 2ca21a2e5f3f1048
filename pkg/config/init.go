package config

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	builtin "github.com/agones-operator/agones-olm/config"
	"github.com/agones-operator/agones-olm/pkg/fileset"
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
	maps.DeleteFunc(files, func(file string, _ []byte) bool { return !belongsTo(name, file) })
	return Write(project, files.Under("config"), overwrite)
}

// WithSchema adds the JSON Schema to configs, and has each name it for editors.
func WithSchema(configs fileset.Set) fileset.Set {
	files := fileset.Set{}
	for name, data := range configs {
		files[name] = append([]byte("# yaml-language-server: $schema="+schemaFile+"\n"), data...)
	}
	files[schemaFile], _ = builtin.Files.ReadFile(schemaFile) // it is embedded
	return files
}

// Write puts files into the project, and returns their paths. Unless overwrite is set, it writes nothing if any of them exists.
func Write(project string, files fileset.Set, overwrite bool) ([]string, error) {
	names := files.Names()

	var paths []string
	for _, file := range names {
		target := filepath.Join(project, file)
		mayReplace := overwrite || file == "config/"+schemaFile
		if _, err := os.Lstat(target); err == nil && !mayReplace {
			return nil, existsError(target)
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

// CheckFree gives an error if the project has a config of that name.
func CheckFree(project, name string) error {
	for _, ext := range extensions {
		file := filepath.Join(project, "config", name+ext)
		if _, err := os.Lstat(file); err == nil {
			return existsError(file)
		}
	}
	return nil
}

func existsError(file string) error {
	return fmt.Errorf("%s: %w; --force overwrites it", file, fs.ErrExist)
}

func belongsTo(config, file string) bool {
	return file == config+".yaml" || file == schemaFile || strings.HasPrefix(file, config+"/")
}
