// Command agones-olm turns each version of a Helm chart into an operator that OLM can install, and publishes it.
package main

import (
	"context"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/agones-operator/agones-olm/pkg/cli"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal ends the work in good order. A second one kills.
	context.AfterFunc(ctx, stop)

	// The collector runs whenever the heap has doubled, which for a small one is all the time. This is never touched,
	// so it takes no memory, and gives the heap that much more room.
	ballast := make([]byte, 32<<20)
	status := cli.Run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
	runtime.KeepAlive(ballast)
	os.Exit(status)
}
