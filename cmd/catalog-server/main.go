// Command catalog-server answers OLM's questions about a file-based catalog, with the code behind "opm serve".
// Under the name grpc_health_probe, it asks whether that server is up.
package main

import (
	"context"
	"errors"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, os.Interrupt)
	err := run(ctx, filepath.Base(os.Args[0]), os.Args[1:])
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, name string, args []string) error {
	switch {
	case name == "grpc_health_probe":
		return probe(ctx, args)
	case len(args) == 2 && args[0] == "serve":
		return serve(ctx, args[1])
	default:
		return errors.New("usage: catalog-server serve FOLDER")
	}
}
