// Package agonesolm holds the source of the two programs that the tool puts into images. It lies here because Go embeds
// only what is at or below a package's own folder. pkg/gobuild compiles it.
package agonesolm

import "embed"

// Source has the licence, go.mod, and every package of this module that cmd/operator or cmd/catalog-server imports.
//
//go:embed LICENSE go.mod go.sum cmd/operator/*.go cmd/catalog-server/*.go
//go:embed pkg/apply/*.go pkg/chartvalues/*.go pkg/controller/*.go pkg/fileset/*.go pkg/guard/*.go pkg/openshift/*.go
//go:embed pkg/patch/*.go pkg/render/*.go pkg/text/*.go pkg/version/*.go
var Source embed.FS
