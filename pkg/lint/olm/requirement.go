package olm

import (
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"github.com/blang/semver/v4"
	"github.com/operator-framework/api/pkg/constraints"
	"github.com/operator-framework/operator-registry/alpha/property"
)

// Requirement is a constraint that OLM's resolver must meet before it installs a bundle.
type Requirement constraints.Constraint

// RequirementOf reads a catalog's property. It returns nil for a type that requires no package or API.
func RequirementOf(p property.Property) (*Requirement, error) {
	var r Requirement
	switch p.Type {
	case property.TypePackageRequired:
		return &r, json.Unmarshal(p.Value, &r.Package)
	case property.TypeGVKRequired:
		return &r, json.Unmarshal(p.Value, &r.GVK)
	case property.TypeConstraint:
		parsed, err := constraints.Parse(p.Value)
		return (*Requirement)(&parsed), err
	}
	return nil, nil
}

// CheckRequirement says why the resolver cannot read a property, or could never meet it.
func CheckRequirement(p property.Property) error {
	r, err := RequirementOf(p)
	if r == nil || err != nil {
		return err
	}
	return r.check()
}

var celEnvironment = sync.OnceValue(constraints.NewCelEnvironment)

// check takes the first part that is set, as the resolver does.
func (r Requirement) check() error {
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
			if err := Requirement(inner).check(); err != nil {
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

func (r Requirement) compound() *constraints.CompoundConstraint {
	for _, part := range []*constraints.CompoundConstraint{r.All, r.Any, r.Not} {
		if part != nil {
			return part
		}
	}
	return nil
}

// APIs returns those that r asks for, alone or among alternatives.
func (r Requirement) APIs() []constraints.GVKConstraint {
	if r.GVK != nil {
		return []constraints.GVKConstraint{*r.GVK}
	}
	compound := r.compound()
	if compound == nil || compound == r.Not {
		return nil
	}

	var apis []constraints.GVKConstraint
	for _, inner := range compound.Constraints {
		apis = append(apis, Requirement(inner).APIs()...)
	}
	return apis
}
