// Command lobby has the sample chart's programs, so that tests can run its pods.
//
//	lobby serve    an admission webhook and an aggregated API, over TLS
//	lobby echo     a game server that answers each datagram
//	lobby cleanup  the delete hook
package main

import (
	"context"
	"log"
	"os"
	"os/signal"
	"syscall"
)

func main() {
	programs := map[string]func(context.Context) error{"serve": serve, "echo": echo, "cleanup": cleanup}
	if len(os.Args) != 2 || programs[os.Args[1]] == nil {
		log.Fatal("usage: lobby serve|echo|cleanup")
	}

	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	err := programs[os.Args[1]](ctx)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}
