package crd

import (
	"fmt"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/agones-operator/agones-olm/pkg/yamldoc"
)

// Verdict says what an OLM does with an upgrade that has some change.
type Verdict int

const (
	// Accepts means that the upgrade goes ahead.
	Accepts Verdict = iota
	// MayRefuse means that the upgrade fails if an existing object does not fit the new schema.
	MayRefuse
	// Refuses means that the upgrade fails on every cluster.
	Refuses
)

func (v Verdict) String() string { return [...]string{"accepts", "may refuse", "refuses"}[v] }

// Change is one difference between two versions of a CRD. A description counts only where OLM v1 refuses it.
type Change struct {
	CRD string
	// Path is the API version and the field, such as v1.spec.ports[].name; empty for the whole CRD.
	Path, What string
	// V0 is the verdict of OLM v0, which validates existing objects. V1 is that of OLM v1's preflight, which compares schemas.
	V0, V1 Verdict
}

// Compare lists the changes from one bundle's CRDs to the next one's.
func Compare(before, after []CRD) []Change {
	var changes []Change
	for _, old := range before {
		next, kept := named(after, old.Name)
		if !kept {
			// No OLM refuses this, but nothing else here is as dangerous, so it must show as a warning.
			changes = append(changes, Change{CRD: old.Name, What: "CRD is no longer shipped; OLM v1 deletes it with its objects", V1: MayRefuse})
			continue
		}
		for _, c := range changesOf(old, next) {
			c.CRD = old.Name
			changes = append(changes, c.Change)
		}
	}

	for _, next := range after {
		if _, existed := named(before, next.Name); !existed {
			changes = append(changes, Change{CRD: next.Name, What: "CRD added"})
		}
	}
	return changes
}

func named(crds []CRD, name string) (CRD, bool) {
	for _, c := range crds {
		if c.Name == name {
			return c, true
		}
	}
	return CRD{}, false
}

func changesOf(old, next CRD) []located {
	var d differ
	d.definition(old, next)

	refused, err := refusals(old, next)
	if err != nil {
		return append(d.changes, located{Change: Change{What: "cannot be read as a CRD: " + err.Error(), V0: Refuses, V1: Refuses}})
	}
	return judge(d.changes, refused)
}

// located is a change, with the place and the check by which the preflight would name it.
type located struct {
	Change
	at, check string
}

// place is a schema, as we name it and as the preflight does.
type place struct{ path, at string }

func (p place) field(name string) place { return place{p.path + "." + name, p.at + "." + name} }

// differ gathers one CRD's changes, and says what OLM v0 makes of each.
type differ struct{ changes []located }

func (d *differ) add(p place, check string, v0 Verdict, format string, args ...any) {
	change := Change{Path: p.path, What: fmt.Sprintf(format, args...), V0: v0}
	d.changes = append(d.changes, located{Change: change, at: p.at, check: check})
}

func (d *differ) definition(old, next CRD) {
	was := scalar(old.root, "spec", "scope")
	is := scalar(next.root, "spec", "scope")
	if was != is {
		d.add(place{}, checkScope, Refuses, "scope changed from %s to %s", was, is)
	}

	for _, v := range old.versions() {
		switch name := scalar(v, "name"); {
		case next.version(name) != nil:
			d.schema(place{name, name + ".^"}, old.schema(name), next.schema(name))
		case name == old.Version:
			d.add(place{path: name}, checkVersionRemoval, Refuses, "stored version removed")
		default:
			// Both OLMs refuse this on a cluster that ever stored the version.
			d.changes = append(d.changes, located{Change: Change{Path: name, What: "version removed", V0: MayRefuse, V1: MayRefuse}})
		}
	}

	for _, v := range next.versions() {
		if name := scalar(v, "name"); old.version(name) == nil {
			d.add(place{path: name}, "", Accepts, "version added")
		}
	}
}

func (d *differ) schema(p place, old, next *yaml.Node) {
	if identical(old, next) {
		return
	}

	for _, keyword := range keysOf(old, next) {
		was := yamldoc.Get(old, keyword)
		is := yamldoc.Get(next, keyword)
		ofElements := keyword == "items" || keyword == "additionalProperties"

		switch {
		case keyword == "properties":
			d.properties(p, was, is)
		case keyword == "required":
			d.required(p, was, is)
		case ofElements && isMapping(was) && isMapping(is):
			d.schema(place{p.path + "[]", p.at + "." + keyword}, was, is)
		case equal(was, is):
		case keyword == "description" || keyword == "title":
			d.add(p, keyword, Accepts, "%s changed", keyword)
		default:
			d.add(p, keyword, verdictOfV0(keyword, was, is), "%s changed from %s to %s", keyword, show(was), show(is))
		}
	}
}

func (d *differ) properties(p place, old, next *yaml.Node) {
	for _, name := range keysOf(old, next) {
		was := yamldoc.Get(old, name)
		is := yamldoc.Get(next, name)

		switch {
		case was == nil:
			d.add(p.field(name), "", Accepts, "field added")
		case is == nil:
			d.add(p.field(name), checkFieldRemoval, Accepts, "field removed")
		default:
			d.schema(p.field(name), was, is)
		}
	}
}

func (d *differ) required(p place, was, is *yaml.Node) {
	for _, name := range missingFrom(was, is) {
		d.add(place{p.field(name).path, p.at}, "required", MayRefuse, "now required")
	}
	for _, name := range missingFrom(is, was) {
		d.add(p.field(name), "", Accepts, "no longer required")
	}
}

// verdictOfV0 judges a keyword that has changed. A node is nil where the keyword is absent.
func verdictOfV0(keyword string, was, is *yaml.Node) Verdict {
	if loosens(keyword, was, is) || keepsObjectsValid(keyword, is) {
		return Accepts
	}
	return MayRefuse
}

// loosens recognises a longer enum, and a wider bound.
func loosens(keyword string, was, is *yaml.Node) bool {
	isMinimum := strings.HasPrefix(keyword, "min")
	isMaximum := strings.HasPrefix(keyword, "max")

	switch {
	case was == nil:
		return false
	case keyword == "enum":
		return is == nil || len(missingFrom(is, was)) == 0
	case isMinimum:
		return is == nil || bound(is) <= bound(was)
	case isMaximum:
		return is == nil || bound(is) >= bound(was)
	}
	return false
}

func bound(node *yaml.Node) float64 {
	number, _ := strconv.ParseFloat(node.Value, 64) // validation reports a bound that is no number
	return number
}

func keepsObjectsValid(keyword string, is *yaml.Node) bool {
	if keyword == "nullable" {
		return is != nil && is.Value == "true"
	}
	return is == nil || keyword == "default" || strings.HasPrefix(keyword, "x-kubernetes-")
}
