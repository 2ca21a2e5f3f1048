// Package freeport finds a port on loopback for a program that binds it later, or again after a restart.
package freeport

import (
	"errors"
	"math/rand/v2"
	"net"
	"strconv"
	"sync/atomic"
)

// The kernel gives its own ports, from 32768, to outgoing connections, and may do so the moment that one is free.
const first, count = 10000, 22000

var (
	// Each process starts elsewhere in the range, since several may run at once.
	offset = rand.IntN(count)
	taken  atomic.Int32
)

// Find gives another port each time.
func Find() (string, error) {
	for range count {
		port := strconv.Itoa(first + (offset+int(taken.Add(1)))%count)
		if listener, err := net.Listen("tcp", "127.0.0.1:"+port); err == nil {
			return port, listener.Close()
		}
	}
	return "", errors.New("no port on loopback is free")
}
