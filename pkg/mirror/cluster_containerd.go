package mirror

import (
	"path"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/imageref"
)

// containerdFiles returns a hosts.toml for each host that the images name. containerd can only put a prefix before an
// image's path, so each copy's name must end in that path.
func (c cluster) containerdFiles(copies []catalog.Image) (fileset.Set, error) {
	roots := map[string][]string{}
	for _, copied := range copies {
		source, mirror := imageref.Repository(copied.Identities[0]), imageref.Repository(copied.Reference)
		if source != mirror {
			host, below, _ := strings.Cut(source, "/")
			roots[host] = append(roots[host], c.apiRoot(strings.TrimSuffix(mirror, "/"+below)))
		}
	}

	files := fileset.Set{}
	for host, urls := range roots {
		// containerd tries them in order, and only the longer one is this host's alone.
		slices.SortFunc(urls, func(a, b string) int { return len(b) - len(a) })
		text, err := render("hosts.toml", slices.Compact(urls))
		if err != nil {
			return nil, err
		}
		files[hostFolder(host)+"/hosts.toml"] = text
	}
	return files, nil
}

// apiRoot returns the URL under which a registry serves the repositories of a namespace.
func (c cluster) apiRoot(namespace string) string {
	scheme := "https://"
	if c.PlainHTTP {
		scheme = "http://"
	}
	host, below, _ := strings.Cut(namespace, "/")
	return scheme + path.Join(host, "v2", below)
}

// hostFolder writes a port in containerd's other way, since removable media take no colon.
func hostFolder(host string) string {
	if name, port, hasPort := strings.Cut(host, ":"); hasPort && !strings.HasPrefix(host, "[") {
		return name + "_" + port + "_"
	}
	return host
}
