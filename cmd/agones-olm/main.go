// Command agones-olm turns each version of a Helm chart into an operator that OLM can install, and publishes it.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	_ "github.com/agones-operator/agones-olm/cmd/agones-olm/internal/heap"
	"github.com/agones-operator/agones-olm/pkg/cli"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal ends the work in good order. A second one kills.
	context.AfterFunc(ctx, stop)
	os.Exit(cli.Run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
