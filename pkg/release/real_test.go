//go:build real

package release_test

import "github.com/agones-operator/agones-olm/test/fixture"

func init() { fixture.UseRealRegistry() }
