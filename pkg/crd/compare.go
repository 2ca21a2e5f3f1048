package crd

import (
	"fmt"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/agones-operator/agones-olm/pkg/internal/yamldoc"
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

// Change is one difference between two versions of a CRD. Descriptions do not count.
type Change struct {
	CRD string
	// Path is the API version and the field, such as v1.spec.ports[].name; empty for the whole CRD.
	Path, What string
	// V0 is the verdict of OLM v0, which validates existing objects. V1 is that of OLM v1's preflight, which compares schemas.
	V0, V1 Verdict
}

// Compare lists the changes from one bundle's CRDs to the next one's.
func Compare(before, after []CRD) []Change {
	var d differ
	for _, old := range before {
		d.crd = old.Name
		if next, kept := named(after, old.Name); kept {
			d.definition(old, next)
		} else {
			// No OLM refuses this, but nothing else here is as dangerous, so it must show as a warning.
			d.add("", Accepts, MayRefuse, "CRD is no longer shipped; OLM v1 deletes it with its objects")
		}
	}

	for _, next := range after {
		d.crd = next.Name
		if _, existed := named(before, next.Name); !existed {
			d.add("", Accepts, Accepts, "CRD added")
		}
	}
	return d.changes
}

func named(crds []CRD, name string) (CRD, bool) {
	for _, c := range crds {
		if c.Name == name {
			return c, true
		}
	}
	return CRD{}, false
}

// differ gathers changes, under the name of the CRD that it is at.
type differ struct {
	crd     string
	changes []Change
}

func (d *differ) add(path string, v0, v1 Verdict, format string, args ...any) {
	d.changes = append(d.changes, Change{CRD: d.crd, Path: path, What: fmt.Sprintf(format, args...), V0: v0, V1: v1})
}

func (d *differ) definition(old, next CRD) {
	was := scalar(old.root, "spec", "scope")
	is := scalar(next.root, "spec", "scope")
	if was != is {
		d.add("", Refuses, Refuses, "scope changed from %s to %s", was, is)
	}

	for _, v := range old.versions() {
		switch name := scalar(v, "name"); {
		case next.version(name) != nil:
			d.schema(name, old.schema(name), next.schema(name))
		case name == old.Version:
			d.add(name, Refuses, Refuses, "stored version removed")
		default:
			d.add(name, MayRefuse, MayRefuse, "version removed")
		}
	}

	for _, v := range next.versions() {
		if name := scalar(v, "name"); old.version(name) == nil {
			d.add(name, Accepts, Accepts, "version added")
		}
	}
}

func (d *differ) schema(path string, old, next *yaml.Node) {
	for _, keyword := range keysOf(old, next) {
		was := yamldoc.Get(old, keyword)
		is := yamldoc.Get(next, keyword)
		ofElements := keyword == "items" || keyword == "additionalProperties"

		switch {
		case keyword == "description" || keyword == "title":
		case keyword == "properties":
			d.properties(path, was, is)
		case keyword == "required":
			d.required(path, was, is)
		case ofElements && isMapping(was) && isMapping(is):
			d.schema(path+"[]", was, is)
		case !equal(was, is):
			v0, v1 := verdicts(keyword, was, is)
			d.add(path, v0, v1, "%s changed from %s to %s", keyword, show(was), show(is))
		}
	}
}

func (d *differ) properties(path string, old, next *yaml.Node) {
	for _, name := range keysOf(old, next) {
		was := yamldoc.Get(old, name)
		is := yamldoc.Get(next, name)

		switch {
		case was == nil:
			d.add(path+"."+name, Accepts, Accepts, "field added")
		case is == nil:
			d.add(path+"."+name, Accepts, Refuses, "field removed")
		default:
			d.schema(path+"."+name, was, is)
		}
	}
}

func (d *differ) required(path string, was, is *yaml.Node) {
	for _, name := range missingFrom(was, is) {
		d.add(path+"."+name, MayRefuse, Refuses, "now required")
	}
	for _, name := range missingFrom(is, was) {
		d.add(path+"."+name, Accepts, Accepts, "no longer required")
	}
}

// verdicts judges a keyword that has changed. A node is nil where the keyword is absent.
func verdicts(keyword string, was, is *yaml.Node) (v0, v1 Verdict) {
	switch {
	case loosens(keyword, was, is):
		return Accepts, Accepts
	case keepsObjectsValid(keyword, is):
		return Accepts, Refuses
	}
	return MayRefuse, Refuses
}

// loosens recognises the changes that OLM v1's preflight knows to be safe: a longer enum, and a wider bound.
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
