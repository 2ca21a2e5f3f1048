// Command prebuild compiles the programs that a released binary carries, for the architectures that its arguments name.
// "make dist" runs it in the checkout's root.
package main

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/gobuild"
)

func main() {
	for _, arch := range os.Args[1:] {
		for _, p := range gobuild.Programs {
			if err := prebuild(p, arch); err != nil {
				fmt.Fprintln(os.Stderr, "prebuild:", err)
				os.Exit(1)
			}
		}
	}
}

func prebuild(p gobuild.Program, arch string) error {
	compiled, err := p.Compile(context.Background(), arch)
	if err != nil {
		return err
	}

	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	if err := errors.Join(archive.AddFS(compiled.FS()), archive.Close()); err != nil {
		return err
	}
	return fileset.WriteFile(filepath.Join("pkg/gobuild", p.PrebuiltFile(arch)), packed.Bytes())
}
