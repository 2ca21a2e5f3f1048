package cli

import (
	"regexp"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/release"
)

func (a *app) nextCommand(command string, flags *stageFlags, cfg *config.Config, s *release.Summary) string {
	switch {
	case s.Charts == 0:
		return ""
	case s.DryRun:
		return "the same command without --dry-run"
	case command == "vendor":
		return a.commandLine("generate")
	case command == "generate":
		return a.commandLine("validate")
	case flags.Registry == "" && cfg.Registry == config.NoRegistry:
		return a.commandLine("push", "--registry", "HOST/NAMESPACE", "--dry-run")
	case flags.Registry == "":
		return a.commandLine("push", "--registry", cfg.Registry, "--dry-run")
	}
	return a.commandLine("install", "--registry", flags.Registry)
}

var shellSafe = regexp.MustCompile(`^[\pL\pN_./:@=,+-]+$`)

// commandLine is a command to type next, with the global flags of this one.
func (a *app) commandLine(args ...string) string {
	words := []string{"agones-olm"}
	if a.dir != "." {
		words = append(words, "-C", a.dir)
	}
	if a.configName != "agones" {
		words = append(words, "--config", a.configName)
	}
	words = append(words, args...)
	for i, word := range words {
		if !shellSafe.MatchString(word) {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}
