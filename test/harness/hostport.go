//go:build real

package harness

import (
	"context"
	"fmt"
	"net"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// forwardHostPorts leads the pod's UDP host ports on the node's address to it, until ctx ends.
func (p *runningPod) forwardHostPorts(ctx context.Context) error {
	for _, c := range p.containers {
		for _, port := range c.spec.Ports {
			if port.HostPort == 0 || port.Protocol != corev1.ProtocolUDP {
				continue
			}
			host, err := net.ListenPacket("udp4", fmt.Sprintf("%s:%d", p.kubelet.address, port.HostPort))
			if err != nil {
				return err
			}
			context.AfterFunc(ctx, func() { _ = host.Close() })
			go relay(host, fmt.Sprintf("%s:%d", p.network.address, port.ContainerPort))
		}
	}
	return nil
}

// relay passes on each datagram, and the one answer to it.
func relay(host net.PacketConn, server string) {
	for {
		datagram := make([]byte, 2048)
		size, player, err := host.ReadFrom(datagram)
		if err != nil {
			return
		}
		go func() {
			if answer, err := Exchange(server, string(datagram[:size])); err == nil {
				_, _ = host.WriteTo([]byte(answer), player)
			}
		}()
	}
}

// Exchange sends a datagram, and returns the answer.
func Exchange(address, message string) (string, error) {
	conn, err := net.Dial("udp4", address)
	if err != nil {
		return "", err
	}
	defer func() { _ = conn.Close() }()

	if err := conn.SetDeadline(time.Now().Add(10 * time.Second)); err != nil {
		return "", err
	}
	if _, err := conn.Write([]byte(message)); err != nil {
		return "", err
	}
	answer := make([]byte, 2048)
	size, err := conn.Read(answer)
	return string(answer[:size]), err
}
