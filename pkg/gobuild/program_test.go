package gobuild

import (
	"bytes"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/test/fixture"
)

func TestLinkedListsWhatGoLinks(t *testing.T) {
	const module = "github.com/agones-operator/agones-olm/"
	const format = "{{with .Module}}{{if .Main}}{{$.ImportPath}}{{else}}{{.Path}}{{end}}{{end}}"

	for _, p := range Programs {
		list := exec.Command("go", "list", "-deps", "-f", format, module+"cmd/"+p.Command)
		list.Env = append(list.Environ(), "GOOS=linux", "CGO_ENABLED=0")
		printed, err := list.Output()
		fixture.Must(t, err)

		names := slices.Compact(slices.Sorted(strings.FieldsSeq(strings.ReplaceAll(string(printed), module, ""))))
		fixture.Golden(t, "linked/"+p.Command+".txt", strings.Join(names, "\n")+"\n")
	}
}

func TestSourceHasEachLinkedFolderAndNoTests(t *testing.T) {
	for _, p := range Programs {
		source := p.Source()
		for _, name := range source.Names() {
			if strings.HasSuffix(name, "_test.go") {
				t.Errorf("%s would change the recipe of %s", name, p.Name)
			}
		}
		for _, folder := range p.linked() {
			isOurs := strings.HasPrefix(folder, "pkg/") || strings.HasPrefix(folder, "cmd/")
			if isOurs && len(source.Sub(folder)) == 0 {
				t.Errorf("%s needs %s: embed it in source.go", p.Name, folder)
			}
		}
	}
}

func TestRecipeCoversOnlyLinkedModules(t *testing.T) {
	for module, isLinked := range map[string]bool{"helm.sh/helm/v4": true, "github.com/google/go-containerregistry": false} {
		source := Operator.Source()
		before, after, _ := bytes.Cut(source["go.mod"], []byte("\t"+module+" "))
		version, rest, _ := bytes.Cut(after, []byte("\n"))
		source["go.mod"] = slices.Concat(before, []byte("\t"+module+" "), version, []byte("9\n"), rest)

		if changed := Operator.recipeOf(source) != Operator.Recipe(); changed != isLinked {
			t.Errorf("a new version of %s changes the recipe: %t", module, changed)
		}
	}
}
