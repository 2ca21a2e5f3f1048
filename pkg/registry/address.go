package registry

import (
	"errors"
	"path"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/imageref"
)

// Address names one catalog's image, by tag or by digest.
type Address struct {
	Place
	Repos Repositories
	// Digest is empty for a catalog that is named by its tag.
	Digest string
}

// ParseAddress reads HOST/NAMESPACE/NAME or oci:FOLDER:NAME, which a tag or a digest may follow.
func ParseAddress(typed string) (Address, error) {
	var a Address
	image := strings.TrimSpace(typed)
	if rest, inFolder := strings.CutPrefix(image, "oci:"); inFolder && !strings.HasPrefix(rest, "//") {
		folder, name, _ := strings.Cut(rest, ":")
		if folder == "" || name == "" {
			return Address{}, errors.New("write a catalog in a folder of images as oci:FOLDER:NAME")
		}
		a.Folder, image = folder, LayoutHost+"/"+name
	}

	image, err := config.ParseImage(image)
	if err != nil {
		return Address{}, err
	}
	a.Repos = Repositories{Catalog: imageref.Repository(image), Tag: imageref.Tag(image)}
	a.Namespace, a.Digest = path.Dir(a.Repos.Catalog), imageref.Digest(image)
	return a, config.CheckCatalogTag(a.Repos.Tag)
}

func (a Address) String() string {
	if a.Digest != "" {
		return a.Shown(imageref.Pin(a.Repos.Catalog, a.Digest))
	}
	return a.Shown(a.Repos.Latest())
}

// In returns the catalog of the same name and tag in another place.
func (a Address) In(place Place) Address {
	return Address{Place: place, Repos: Repositories{Catalog: path.Join(place.Namespace, path.Base(a.Repos.Catalog)), Tag: a.Repos.Tag}}
}
