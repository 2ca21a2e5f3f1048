package registry

import (
	"errors"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/config"
)

// Place is a namespace in a registry, or a folder with an OCI layout.
type Place struct {
	// Namespace is what references start with.
	Namespace string
	Folder    string
}

// ParsePlace reads HOST/NAMESPACE or oci:FOLDER.
func ParsePlace(typed string) (Place, error) {
	typed = strings.TrimSpace(typed)
	folder, isFolder := strings.CutPrefix(typed, "oci:")
	switch {
	case typed == "oci:":
		return Place{}, errors.New("oci: names no folder")
	case isFolder && !strings.HasPrefix(folder, "//"):
		return Place{Namespace: LayoutHost, Folder: folder}, nil
	case strings.HasPrefix(typed, ".") || strings.HasPrefix(typed, "/"):
		return Place{}, errors.New("write a folder as oci:" + typed)
	}

	namespace, err := config.ParseRegistry(typed)
	return Place{Namespace: namespace}, err
}

// OnLoopback reports whether only this machine can reach the place.
func (p Place) OnLoopback() bool {
	host, _, _ := strings.Cut(p.Namespace, "/")
	return isLoopback(host)
}

func (p Place) String() string {
	if p.Folder != "" {
		return "oci:" + p.Folder
	}
	return p.Namespace
}

// Shown writes a reference as skopeo takes it, where it lies in the folder.
func (p Place) Shown(reference string) string {
	if p.Folder == "" {
		return reference
	}
	return strings.Replace(reference, LayoutHost+"/", p.String()+":", 1)
}
