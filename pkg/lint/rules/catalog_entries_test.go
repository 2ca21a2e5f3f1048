package rules_test

import (
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/lint"
	"github.com/agones-operator/agones-olm/pkg/lint/linttest"
	"github.com/agones-operator/agones-olm/pkg/lint/linttest/edit"
)

func TestAnEntryMayMatchAnyFormOfItsBundle(t *testing.T) {
	c := linttest.Checker(t, "catalog")
	bundle := func(name string, e edit.Edit) lint.Report {
		return c.Bundle(name, linttest.Bundle(t, e).FS())
	}
	moved := bundle("moved", edit.CSV.Swap("widgets/widget:", "elsewhere/widget:"))
	pinned := bundle("pinned", edit.CSV.Swap("widget:v1.2.0", "widget@sha256:"+strings.Repeat("0", 64)))
	files := linttest.Catalog(t).FS()

	linttest.Refuses(t, c.Catalog("c", files, moved), "disagrees with moved")
	linttest.Passes(t, c.Catalog("c", files, moved, pinned))
}
