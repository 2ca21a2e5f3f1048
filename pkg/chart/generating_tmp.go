package chart

import (
	"github.com/agones-operator/agones-olm/pkg/fileset"
)

// Generating is empty.
func Generating(fileset.Set) ([]string, error) { return nil, nil }
