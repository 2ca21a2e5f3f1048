// Package builtin embeds the configs that serve when a project has none of its own.
package builtin

import "embed"

// Files holds each config as NAME.yaml, with the files that it names under NAME/.
//
//go:embed *.yaml schema.json agones sample/*.* sample/repository
var Files embed.FS
