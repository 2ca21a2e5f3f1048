// Package controller holds the source of the operator's runtime, which the tool compiles for each platform.
//
// The packages below it are a program of their own. They know no chart, and import nothing else of this module:
//
//	helm-operator  flags, files and the manager
//	reconciler     the order of the steps, and the status
//	hook           running hooks
//	apply          dry runs, merges and deletions of single objects
//	trust          replacing a CA without a gap
//	health         what an object still waits for
//	history        Helm's storage
//	render         Helm's engine, and when to run it
//	object         names, parsing and marks
package controller

import (
	"embed"
	"maps"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/internal/fileset"
)

// Main is the program's package, from the root of its Source.
const Main = "./helm-operator"

// The module's files have other names here, or Go would take this folder out of the tool's module.
//
//go:embed */*.go go.mod.txt go.sum.txt
var embedded embed.FS

// Source returns the runtime as a Go module, without its tests. It needs each dependency at the tool's own version,
// so the first release finds them compiled.
func Source() fileset.Set {
	files, _ := fileset.Read(embedded) // embedded files can always be read
	maps.DeleteFunc(files, func(name string, _ []byte) bool { return strings.HasSuffix(name, "_test.go") })

	for _, name := range []string{"go.mod", "go.sum"} {
		files[name] = files[name+".txt"]
		delete(files, name+".txt")
	}
	return files
}
