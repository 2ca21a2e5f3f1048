package mirror

import (
	"path"

	"github.com/agones-operator/agones-olm/pkg/fileset"
)

// podFile is a file of a ConfigMap, and where a pod gets it.
type podFile struct{ Key, Path, Text string }

// olmV1Files hands the nodes' files to OLM v1, which pulls catalogs and bundles in its own pods.
func (c cluster) olmV1Files(forNodes fileset.Set) (fileset.Set, error) {
	if len(forNodes) == 0 {
		return fileset.Set{}, nil
	}

	data := struct {
		Name, Digest string
		Files        []podFile
	}{Name: c.Package + "-mirror", Digest: forNodes.Digest()}
	for _, name := range forNodes.Names() {
		file := podFile{Key: path.Base(name), Path: path.Join("/etc/containers", name), Text: string(forNodes[name])}
		if name == "registries.conf" {
			file.Path = path.Join(file.Path+".d", c.Package+".conf")
		}
		data.Files = append(data.Files, file)
	}

	configMap, err := render("olmv1-configmap.yaml", data)
	if err != nil {
		return nil, err
	}
	patch, err := render("olmv1-patch.yaml", data)
	return fileset.Set{"configmap.yaml": configMap, "patch.yaml": patch}, err
}
