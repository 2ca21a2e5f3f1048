package oci

import (
	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/agones-operator/agones-olm/pkg/fileset"
)

const toolBinary = "/usr/local/bin/agones-olm"

// Tool makes the image of agones-olm itself, from each base and the binary for its platform.
func (p Packer) Tool(bases []Base, binaries map[Platform][]byte, licenses fileset.Set, about About) (Artifact, error) {
	var withTool []Base
	for _, base := range bases {
		packed, err := newBlob(p.Dir, content{files: fileset.Set{toolBinary[1:]: binaries[base.Platform]}})
		if err != nil {
			return nil, err
		}
		tool, err := runtimeBase(packed, base.Platform)
		if err != nil {
			return nil, err
		}
		withTool = append(withTool, tool.LaidOn(base))
	}
	return p.pack(withTool, licenses, nil, about, func(c *v1.Config) { c.Entrypoint, c.Cmd = []string{toolBinary}, nil })
}
