package rules

import (
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"github.com/blang/semver/v4"
	"github.com/operator-framework/api/pkg/constraints"
	"github.com/operator-framework/operator-registry/alpha/property"
)

// requirement is a constraint that OLM's resolver must meet before it installs a bundle.
type requirement constraints.Constraint

// requirementOf reads a catalog's property. It returns nil for a type that requires no package or API.
func requirementOf(p property.Property) (*requirement, error) {
	var r requirement
	switch p.Type {
	case property.TypePackageRequired:
		return &r, json.Unmarshal(p.Value, &r.Package)
	case property.TypeGVKRequired:
		return &r, json.Unmarshal(p.Value, &r.GVK)
	case property.TypeConstraint:
		parsed, err := constraints.Parse(p.Value)
		return (*requirement)(&parsed), err
	}
	return nil, nil
}

// checkRequirement says why the resolver cannot read a property, or could never meet it.
func checkRequirement(p property.Property) error {
	r, err := requirementOf(p)
	if r == nil || err != nil {
		return err
	}
	return r.check()
}

var celEnvironment = sync.OnceValue(constraints.NewCelEnvironment)

// check takes the first part that is set, as the resolver does.
func (r requirement) check() error {
	switch {
	case r.GVK != nil:
		if r.GVK.Version == "" || r.GVK.Kind == "" {
			return errors.New("the API lacks a version or a kind")
		}
		return nil
	case r.Package != nil:
		return checkPackage(*r.Package)
	case r.compound() != nil:
		for _, inner := range r.compound().Constraints {
			if err := requirement(inner).check(); err != nil {
				return err
			}
		}
		return nil
	case r.Cel != nil:
		_, err := celEnvironment().Validate(r.Cel.Rule)
		return err
	}
	return errors.New("it has none of gvk, package, all, any, not and cel")
}

func checkPackage(required constraints.PackageConstraint) error {
	if required.PackageName == "" {
		return errors.New("it has no packageName")
	}
	if _, err := semver.ParseRange(required.VersionRange); err != nil {
		return fmt.Errorf("the versionRange %q of %s: %w", required.VersionRange, required.PackageName, err)
	}
	return nil
}

func (r requirement) compound() *constraints.CompoundConstraint {
	for _, part := range []*constraints.CompoundConstraint{r.All, r.Any, r.Not} {
		if part != nil {
			return part
		}
	}
	return nil
}

// APIs returns those that r asks for, alone or among alternatives.
func (r requirement) APIs() []constraints.GVKConstraint {
	if r.GVK != nil {
		return []constraints.GVKConstraint{*r.GVK}
	}
	compound := r.compound()
	if compound == nil || compound == r.Not {
		return nil
	}

	var apis []constraints.GVKConstraint
	for _, inner := range compound.Constraints {
		apis = append(apis, requirement(inner).APIs()...)
	}
	return apis
}
