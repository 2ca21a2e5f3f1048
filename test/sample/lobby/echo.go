package main

import (
	"context"
	"net"
)

func echo(ctx context.Context) error {
	conn, err := net.ListenPacket("udp", ":7654")
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { _ = conn.Close() })

	datagram := make([]byte, 1024)
	for {
		size, player, err := conn.ReadFrom(datagram)
		if ctx.Err() != nil {
			return nil
		}
		if err != nil {
			return err
		}
		_, _ = conn.WriteTo(datagram[:size], player)
	}
}
