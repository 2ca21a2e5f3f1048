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
//	ordered        template functions with a fixed order
//	scc            what the pods must be granted on OpenShift
//	object         names, parsing and marks
package controller

import (
	"embed"

	"github.com/agones-operator/agones-olm/pkg/gobuild"
)

//go:embed */*.go go.mod.txt go.sum.txt
var embedded embed.FS

// Program is the operator's runtime.
var Program = gobuild.Program{
	Name:        "the operator's runtime",
	Embedded:    embedded,
	Main:        "./helm-operator",
	Alternative: "set operator.baseImage in the config",
}
