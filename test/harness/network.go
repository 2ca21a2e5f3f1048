//go:build real

package harness

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"runtime"
	"strconv"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

const threadNetwork = "/proc/thread-self/ns/net"

var portsTaken atomic.Int32

// freePort can simply count: the network namespace is ours alone, and the kernel's own range starts higher.
func freePort() string { return strconv.Itoa(20000 + int(portsTaken.Add(1))) }

func loopbackUp() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(socket) }()

	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}

// podNetwork is a network namespace for one pod, so that every operator can listen where its Deployment says.
type podNetwork struct {
	namespace *os.File
	apiServer net.Listener
}

// newPodNetwork makes a network in which 127.0.0.1:443 leads to the API server.
func newPodNetwork(apiServer string) (*podNetwork, error) {
	n := &podNetwork{}
	if err := awayFromHome(n.create); err != nil {
		return nil, err
	}
	go n.forwardTo(apiServer)
	return n, nil
}

// create moves the calling thread to a new network, and listens there.
func (n *podNetwork) create() error {
	if err := unix.Unshare(unix.CLONE_NEWNET); err != nil {
		return err
	}
	if err := loopbackUp(); err != nil {
		return err
	}

	var err error
	n.namespace, err = os.Open(threadNetwork)
	if err != nil {
		return err
	}
	n.apiServer, err = net.Listen("tcp4", "127.0.0.1:443")
	return err
}

func (n *podNetwork) forwardTo(apiServer string) {
	for {
		conn, err := n.apiServer.Accept()
		if err != nil {
			return
		}
		go relay(conn, apiServer)
	}
}

func (n *podNetwork) close() {
	_ = n.apiServer.Close()
	_ = n.namespace.Close()
}

// inside runs do so that the sockets and processes it makes belong to the pod.
func (n *podNetwork) inside(do func() error) error {
	return awayFromHome(func() error {
		if err := unix.Setns(int(n.namespace.Fd()), unix.CLONE_NEWNET); err != nil {
			return err
		}
		return do()
	})
}

func (n *podNetwork) dial(_ context.Context, network, address string) (conn net.Conn, err error) {
	err = n.inside(func() error {
		conn, err = net.Dial(network, address)
		return err
	})
	return conn, err
}

// awayFromHome lets do move the thread to another network, and brings it back.
// Letting the thread end instead would send the parent-death signal to every process that it ever started.
func awayFromHome(do func() error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	home, err := os.Open(threadNetwork)
	if err != nil {
		return err
	}

	outcome := do()
	homecoming := unix.Setns(int(home.Fd()), unix.CLONE_NEWNET)
	return errors.Join(outcome, homecoming, home.Close())
}

func relay(from net.Conn, address string) {
	defer func() { _ = from.Close() }()
	to, err := net.Dial("tcp4", address)
	if err != nil {
		return
	}

	go func() {
		_, _ = io.Copy(to, from)
		_ = to.Close()
	}()
	_, _ = io.Copy(from, to)
}
