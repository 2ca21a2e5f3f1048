package diff

import (
	"fmt"
	"maps"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/crd"
)

// Document is a report as Markdown and a web page show it.
type Document struct {
	Title string
	// Advice says what the worst changes mean for a cluster.
	Advice []string
	Tables []Table
}

// Table is one topic.
type Table struct {
	Title  string
	Header []string
	Rows   [][]string
}

// upgradeColumn is the only one whose text is ours, and not a chart's.
const upgradeColumn = "Upgrade"

// Document has a table for each topic, with no rows where nothing changes.
func (r Report) Document() Document {
	d := Document{Title: r.title, Advice: r.crds.advice()}
	for _, s := range r.sections {
		table := Table{Title: s.title, Header: []string{"What", "Before", "After"}}
		for _, c := range s.changes {
			table.Rows = append(table.Rows, []string{c.subject, c.before, c.after})
		}
		d.Tables = append(d.Tables, table)
	}

	crds := Table{Title: "CRDs", Header: []string{"CRDs", "Field", "Change", upgradeColumn}}
	for _, c := range r.crds {
		crds.Rows = append(crds.Rows, []string{c.resources(), c.Path, c.What, c.refusal()})
	}
	d.Tables = append(d.Tables, crds)
	return d
}

// Describe says what a version holds, for one that has none before it to compare with.
func Describe(s Side) Document {
	tables := []Table{
		kubernetes(s).table("Kubernetes", "What", "Versions"),
		images(s).table("Images", "Name", "Image"),
		permissions(s).table("Operator's RBAC", "Resource", "Verbs"),
	}
	if len(s.Bundle.CRDs) > 0 {
		tables = append(tables, kinds(s.Bundle.CRDs).table("CRDs", "Name", "Kind"))
	}
	return Document{Title: fmt.Sprintf("%s %s", s.Config.CSV.DisplayName, s.Version), Tables: tables}
}

func kinds(crds []crd.CRD) facts {
	found := facts{}
	for _, c := range crds {
		found[c.Name] = c.Kind
	}
	return found
}

func (f facts) table(title string, header ...string) Table {
	table := Table{Title: title, Header: header}
	for _, subject := range slices.Sorted(maps.Keys(f)) {
		table.Rows = append(table.Rows, []string{subject, f[subject]})
	}
	return table
}
