//go:build real

package cli_test

import "github.com/agones-operator/agones-olm/test/fixture"

func init() { fixture.UseRealRegistry() }
