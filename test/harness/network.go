//go:build real

package harness

import (
	"errors"
	"fmt"
	"net"
	"os"
	"runtime"
	"strconv"
	"sync/atomic"

	"github.com/vishvananda/netlink"
	"golang.org/x/sys/unix"
)

// The tests' network namespace has loopback, and a bridge to their pods. Nothing leads out of it.
// Kubernetes refuses loopback addresses as endpoints, so the pods' are from the range that is set aside for tests.
const (
	bridgeName    = "pods"
	bridgeAddress = "198.18.0.1"
	prefixLength  = 16

	threadNetwork = "/proc/thread-self/ns/net"
)

var portsTaken, addressesTaken atomic.Int32

// freePort can simply count: the network namespace is ours alone, and the ranges of the kernel and the tool start higher.
func freePort() string { return strconv.Itoa(3000 + int(portsTaken.Add(1))) }

// setUpNetwork readies the namespace that Main has made.
func setUpNetwork() error {
	// Left to itself, a bridge takes the lowest address of its ports, and so changes it when a pod comes or goes.
	fixed := net.HardwareAddr{2, 0, 0, 0, 0, 1}
	if err := netlink.LinkAdd(&netlink.Bridge{LinkAttrs: netlink.LinkAttrs{Name: bridgeName, HardwareAddr: fixed}}); err != nil {
		return fmt.Errorf("making a bridge: %w", err)
	}
	return errors.Join(linkUp("lo", ""), linkUp(bridgeName, bridgeAddress))
}

// linkUp starts an interface of the calling thread's network, with an address unless that is empty.
func linkUp(name, address string) error {
	link, err := netlink.LinkByName(name)
	if err != nil {
		return err
	}
	if address != "" {
		own := &net.IPNet{IP: net.ParseIP(address), Mask: net.CIDRMask(prefixLength, 32)}
		if err := netlink.AddrAdd(link, &netlink.Addr{IPNet: own}); err != nil {
			return err
		}
	}
	return netlink.LinkSetUp(link)
}

// podNetwork is the network namespace of one pod.
type podNetwork struct {
	address   string
	namespace *os.File
}

func newPodNetwork() (*podNetwork, error) {
	number := addressesTaken.Add(1)
	n := &podNetwork{address: fmt.Sprintf("198.18.%d.%d", 1+number/250, 1+number%250)}

	err := awayFromHome(func() (err error) {
		if err := unix.Unshare(unix.CLONE_NEWNET); err != nil {
			return err
		}
		n.namespace, err = os.Open(threadNetwork)
		return err
	})
	if err != nil {
		return nil, err
	}
	return n, n.plugIn(fmt.Sprint("pod", number))
}

func (n *podNetwork) plugIn(name string) error {
	bridge, err := netlink.LinkByName(bridgeName)
	if err != nil {
		return err
	}

	cable := netlink.NewVeth(netlink.LinkAttrs{Name: name, MasterIndex: bridge.Attrs().Index, TxQLen: -1})
	cable.PeerName, cable.PeerNamespace = "eth0", netlink.NsFd(n.namespace.Fd())
	if err := netlink.LinkAdd(cable); err != nil {
		return fmt.Errorf("making a veth pair: %w", err)
	}
	return errors.Join(linkUp(name, ""), n.inside(func() error {
		return errors.Join(linkUp("lo", ""), linkUp(cable.PeerName, n.address))
	}))
}

// close lets the kernel remove the namespace and its interfaces.
func (n *podNetwork) close() { _ = n.namespace.Close() }

// inside runs do so that the sockets and processes it makes belong to the pod.
func (n *podNetwork) inside(do func() error) error {
	return awayFromHome(func() error {
		if err := unix.Setns(int(n.namespace.Fd()), unix.CLONE_NEWNET); err != nil {
			return err
		}
		return do()
	})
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
