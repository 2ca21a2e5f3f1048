package gobuild

import (
	"archive/zip"
	"bytes"
	"embed"
	"fmt"
	"io/fs"

	"github.com/agones-operator/agones-olm/pkg/fileset"
)

// prebuilt has compiled programs in a released binary, so that its users need no Go. It is empty in any other build.
var prebuilt embed.FS

// PrebuiltFile is where "make dist" leaves the program, from this package's folder.
// The name holds the recipe, so a file from other source is never taken.
func (p Program) PrebuiltFile(arch string) string {
	return fmt.Sprintf("prebuilt/%.16s-%s.zip", p.Recipe(), arch)
}

// IsPrebuilt reports whether Compile has only to unpack the program.
func (p Program) IsPrebuilt(arch string) bool {
	_, err := fs.Stat(prebuilt, p.PrebuiltFile(arch))
	return err == nil
}

func (p Program) unpack(arch string) (fileset.Set, error) {
	packed, err := prebuilt.ReadFile(p.PrebuiltFile(arch))
	if err != nil {
		return nil, err
	}
	archive, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	if err != nil {
		return nil, err
	}
	return fileset.Read(archive)
}
