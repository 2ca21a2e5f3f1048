//go:build compat

package compat

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/test/fixture"
)

const (
	releasedDir = "testdata/released"

	commandsPin = "commands.txt"
	configPin   = "config.txt"
	jsonPin     = "json.txt"
	projectPin  = "project.zip"
	registryPin = "registry.zip"
)

// eachRelease runs a subtest on the folder of each release.
func eachRelease(t *testing.T, test func(t *testing.T, pins string)) {
	t.Helper()
	releases, err := os.ReadDir(releasedDir)
	if err != nil || len(releases) == 0 {
		t.Fatalf("%s holds no release: %v", releasedDir, err)
	}
	for _, release := range releases {
		t.Run(release.Name(), func(t *testing.T) { test(t, filepath.Join(releasedDir, release.Name())) })
	}
}

// facts are lines that each say one thing a user may rely on. A compatible change only adds some.
type facts []string

func (f facts) String() string {
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(f))), "\n") + "\n"
}

func parseFacts(text string) facts { return strings.Split(strings.TrimSpace(text), "\n") }

// lostIn returns those of f that are not among later.
func (f facts) lostIn(later facts) facts {
	return slices.DeleteFunc(slices.Clone(f), func(fact string) bool { return slices.Contains(later, fact) })
}

func keepsFacts(t *testing.T, pin string, current facts) {
	t.Helper()
	eachRelease(t, func(t *testing.T, pins string) {
		released := parseFacts(fixture.ReadFile(t, filepath.Join(pins, pin)))
		for _, fact := range released.lostIn(current) {
			t.Errorf("released, and no longer true: %s", fact)
		}
	})
}

func TestCommandsAndFlags(t *testing.T) { keepsFacts(t, commandsPin, commandFacts(t, today)) }

func TestConfigKeys(t *testing.T) { keepsFacts(t, configPin, configFacts(t, today)) }

func TestProgram(t *testing.T) {
	program := today.build(t)

	t.Run("JSON fields", func(t *testing.T) {
		keepsFacts(t, jsonPin, outputFacts(t, program))
	})
	t.Run("one more version", func(t *testing.T) {
		eachRelease(t, func(t *testing.T, pins string) { continuesRelease(t, program, pins) })
	})
	t.Run("only forward", func(t *testing.T) { onlyForward(t, program) })
}
