package crd

import (
	"fmt"
	"slices"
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
		if i := slices.IndexFunc(after, func(c CRD) bool { return c.Name == old.Name }); i >= 0 {
			d.definition(old, after[i])
		} else {
			// No OLM refuses this, but nothing else here is as dangerous, so it must show as a warning.
			d.add("", Accepts, MayRefuse, "CRD is no longer shipped; OLM v1 deletes it with its objects")
		}
	}
	for _, c := range after {
		if d.crd = c.Name; !slices.ContainsFunc(before, func(old CRD) bool { return old.Name == c.Name }) {
			d.add("", Accepts, Accepts, "CRD added")
		}
	}
	return d.changes
}

type differ struct {
	crd     string
	changes []Change
}

func (d *differ) add(path string, v0, v1 Verdict, format string, args ...any) {
	d.changes = append(d.changes, Change{d.crd, path, fmt.Sprintf(format, args...), v0, v1})
}

func (d *differ) definition(old, next CRD) {
	if was, is := scalar(old.root, "spec", "scope"), scalar(next.root, "spec", "scope"); was != is {
		d.add("", Refuses, Refuses, "scope changed from %s to %s", was, is)
	}
	for _, v := range old.versions() {
		switch name := scalar(v, "name"); {
		case next.schema(name) != nil:
			d.schema(name, old.schema(name), next.schema(name))
		case name == old.Version:
			d.add(name, Refuses, Refuses, "stored version removed")
		default:
			d.add(name, MayRefuse, MayRefuse, "version removed")
		}
	}
	for _, v := range next.versions() {
		if name := scalar(v, "name"); old.schema(name) == nil {
			d.add(name, Accepts, Accepts, "version added")
		}
	}
}

func (d *differ) schema(path string, old, next *yaml.Node) {
	for _, keyword := range keysOf(old, next) {
		was, is := yamldoc.Get(old, keyword), yamldoc.Get(next, keyword)
		switch {
		case keyword == "description" || keyword == "title":
		case keyword == "properties":
			d.properties(path, was, is)
		case (keyword == "items" || keyword == "additionalProperties") && isMapping(was) && isMapping(is):
			d.schema(path+"[]", was, is)
		case !equal(was, is):
			d.keyword(path, keyword, was, is)
		}
	}
}

func (d *differ) properties(path string, old, next *yaml.Node) {
	for _, name := range keysOf(old, next) {
		switch was, is := yamldoc.Get(old, name), yamldoc.Get(next, name); {
		case was == nil:
			d.add(path+"."+name, Accepts, Accepts, "field added")
		case is == nil:
			d.add(path+"."+name, Accepts, Refuses, "field removed")
		default:
			d.schema(path+"."+name, was, is)
		}
	}
}

func (d *differ) keyword(path, keyword string, was, is *yaml.Node) {
	v0, v1 := MayRefuse, Refuses
	switch {
	case keyword == "required":
		for _, name := range missingFrom(was, is) {
			d.add(path+"."+name, MayRefuse, Refuses, "now required")
		}
		for _, name := range missingFrom(is, was) {
			d.add(path+"."+name, Accepts, Accepts, "no longer required")
		}
		return
	case keyword == "enum" && (is == nil || was != nil && len(missingFrom(is, was)) == 0), loosens(keyword, was, is):
		v0, v1 = Accepts, Accepts
	case keyword == "nullable":
		if is != nil && is.Value == "true" {
			v0 = Accepts
		}
	case keyword == "default" || strings.HasPrefix(keyword, "x-kubernetes-") || is == nil:
		v0 = Accepts
	}
	d.add(path, v0, v1, "%s changed from %s to %s", keyword, show(was), show(is))
}

func loosens(keyword string, was, is *yaml.Node) bool {
	lower := strings.HasPrefix(keyword, "min")
	if !lower && !strings.HasPrefix(keyword, "max") || was == nil {
		return false
	}
	if is == nil {
		return true
	}
	old, _ := strconv.ParseFloat(was.Value, 64) // validation reports a bound that is no number
	next, _ := strconv.ParseFloat(is.Value, 64)
	return lower && next <= old || !lower && next >= old
}
