package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net"
	"os"

	"github.com/operator-framework/operator-registry/pkg/api"
	"github.com/operator-framework/operator-registry/pkg/cache"
	"github.com/operator-framework/operator-registry/pkg/server"
	"google.golang.org/grpc"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/reflection"
)

// address is where OLM expects every catalog.
const address = ":50051"

// serve builds its cache at each start. That takes a moment, and works under any user ID, which a ready cache would not.
func serve(ctx context.Context, configs string) (err error) {
	dir, err := os.MkdirTemp("", "catalog-cache-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()

	store, err := cache.New(dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, store.Close()) }()
	if err := cache.LoadOrRebuild(ctx, store, os.DirFS(configs)); err != nil {
		return fmt.Errorf("reading %s: %w", configs, err)
	}

	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	services := grpc.NewServer()
	api.RegisterRegistryServer(services, server.NewRegistryServer(store))
	api.RegisterExperimentalRegistryServer(services, server.NewExperimentalRegistryServer(store))
	grpc_health_v1.RegisterHealthServer(services, server.NewHealthServer())
	reflection.Register(services)

	context.AfterFunc(ctx, services.GracefulStop)
	log.Printf("Serving %s on %s", configs, address)
	return services.Serve(listener)
}
