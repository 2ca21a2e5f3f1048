// Package catalogserver holds the source of the program with which a catalog image serves itself.
package catalogserver

import (
	"embed"

	"github.com/agones-operator/agones-olm/pkg/gobuild"
)

// The program's paths in the image. OLM's probes run the second, which is a link to the first.
const (
	Binary = "/bin/catalog-server"
	Probe  = "/bin/grpc_health_probe"
)

//go:embed */*.go go.mod.txt go.sum.txt
var embedded embed.FS

// Program is the catalog's server.
var Program = gobuild.Program{
	Name:        "the catalog's server",
	Embedded:    embedded,
	Main:        "./catalog-server",
	Alternative: "name an opm image with --catalog-base",
}
