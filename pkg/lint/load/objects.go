package load

import (
	"go.yaml.in/yaml/v3"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/yamldoc"
)

// Target is the name under which a report groups the bundle's findings.
func (b *Bundle) Target() string { return b.Name }

// ObjectAt names the object that a place lies in, as KIND/NAME. The CSV's Deployments count as objects of their own.
func (b *Bundle) ObjectAt(at finding.Place) string {
	for _, f := range b.Manifests {
		if f.File != at.File || f.Object == nil {
			continue
		}
		if name := deploymentAt(f, at.Line); name != "" {
			return "Deployment/" + name
		}
		return f.Object.GetKind() + "/" + f.Object.GetName()
	}
	return ""
}

func deploymentAt(f *File, line int) string {
	list := yamldoc.Find(f.Root, DeploymentsPath)
	if list == nil || !f.IsCSV() {
		return ""
	}
	for _, deployment := range list.Content {
		if spans(deployment, line) {
			return Document{Root: deployment}.Text("name")
		}
	}
	return ""
}

// Target is the name under which a report groups the catalog's findings.
func (c *Catalog) Target() string { return c.Name }

// ObjectAt names the blob that a place lies in, as SCHEMA/NAME.
func (c *Catalog) ObjectAt(at finding.Place) string {
	for _, doc := range c.documents[at.File] {
		if spans(doc.Root, at.Line) {
			return doc.Text("schema") + "/" + doc.Text("name")
		}
	}
	return ""
}

func spans(node *yaml.Node, line int) bool {
	last := node
	for len(last.Content) > 0 {
		last = last.Content[len(last.Content)-1]
	}
	return node.Line <= line && line <= last.Line
}
