package chart

import (
	"fmt"
	"regexp"

	"github.com/agones-operator/agones-olm/pkg/charttree"
)

// applyEdits makes the config's changes to upstream's templates. One that finds nothing to change stops the version.
func (a *adaptation) applyEdits() error {
	for _, edit := range a.cfg.Adapt.Edits {
		if !edit.Versions.Spans(a.version) {
			continue
		}
		find, err := regexp.Compile(edit.Find)
		if err != nil {
			return err
		}
		file := charttree.FileOf(edit.Template)
		if !find.Match(a.files[file]) {
			return fmt.Errorf("%s: adapt.edits no longer applies: nothing matches %s. Correct the entry, or give it a range of versions", file, edit.Find)
		}
		a.files[file] = find.ReplaceAllLiteral(a.files[file], []byte(edit.Replace))
	}
	return nil
}
