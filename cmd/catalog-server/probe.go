package main

import (
	"context"
	"flag"
	"fmt"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health/grpc_health_v1"
)

// probe takes the flags that OLM gives grpc_health_probe.
func probe(ctx context.Context, args []string) error {
	flags := flag.NewFlagSet("grpc_health_probe", flag.ExitOnError)
	target := flags.String("addr", address, "address of the server")
	connecting := flags.Duration("connect-timeout", time.Second, "time to connect")
	asking := flags.Duration("rpc-timeout", time.Second, "time to answer")
	_ = flags.Parse(args) // it exits on an error

	// The pod's proxy settings are not for this, and its own address needs no DNS.
	conn, err := grpc.NewClient("passthrough:///"+*target, grpc.WithNoProxy(), grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()

	ctx, cancel := context.WithTimeout(ctx, *connecting+*asking)
	defer cancel()
	answer, err := grpc_health_v1.NewHealthClient(conn).Check(ctx, &grpc_health_v1.HealthCheckRequest{})
	if err != nil {
		return err
	}
	if status := answer.GetStatus(); status != grpc_health_v1.HealthCheckResponse_SERVING {
		return fmt.Errorf("the server is %s", status)
	}
	return nil
}
