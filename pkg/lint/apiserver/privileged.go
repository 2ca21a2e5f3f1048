package apiserver

import "k8s.io/kubernetes/pkg/capabilities"

// The server's code reads --allow-privileged from a global. Every distribution sets that flag.
func init() { capabilities.Setup(true, 0) }
