package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// check runs the command on a function's body, which starts on line 3.
func check(t *testing.T, body string) (status int, printed string) {
	t.Helper()
	dir := t.TempDir()
	source := "package p\nfunc f() {\n" + body + "\n}\n"
	if err := os.WriteFile(filepath.Join(dir, "p.go"), []byte(source), 0o644); err != nil {
		t.Fatal(err)
	}

	var out strings.Builder
	status = run([]string{dir}, &out)
	return status, out.String()
}

func TestRejects(t *testing.T) {
	for body, advice := range map[string]string{
		"if err = g(); err != nil {}":          hiddenAssignment,
		"if _, s.err = g(); s.err != nil {}":   hiddenAssignment,
		"if a {} else if n += 2; n > 3 {}":     hiddenAssignment,
		"if n++; n > 3 {}":                     hiddenAssignment,
		"switch n = g(); n {}":                 hiddenAssignment,
		"if a && b || c {}":                    unnamedCondition,
		"if a && !(b || c) {}":                 unnamedCondition,
		"for a || b && c {}":                   unnamedCondition,
		"switch { case a, (a || b) && c: }":    unnamedCondition,
		"g(func() { if a && (b || c) {} })":    unnamedCondition,
		"if x := g(); x == (a || b) && c {}":   unnamedCondition,
		"go func() { if v = g(); v > 0 {} }()": hiddenAssignment,
	} {
		status, printed := check(t, body)
		if status != 1 || !strings.Contains(printed, "p.go:3:") || !strings.Contains(printed, advice) {
			t.Errorf("%s: status %d, printed %q", body, status, printed)
		}
	}
}

func TestAccepts(t *testing.T) {
	for _, body := range []string{
		"if err := g(); err != nil {}",
		"if _ = g(); a {}",
		"for n = 0; ; n++ {}",
		"if a && b && c {} else if a || b || c {}",
		"named := a && b || c; if named {}",
		"if a && g(func() bool { return b || c }) {}",
	} {
		if status, printed := check(t, body); status != 0 || printed != "" {
			t.Errorf("%s: status %d, printed %q", body, status, printed)
		}
	}
}

func TestSourceThatDoesNotParseIsAnError(t *testing.T) {
	if status, printed := check(t, "if {"); status != 2 || !strings.Contains(printed, "p.go:3") {
		t.Errorf("status %d, printed %q", status, printed)
	}
}
