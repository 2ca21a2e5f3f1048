package chart

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/config"
)

type droppedFile struct {
	Marker  string `json:"marker"`
	Instead string `json:"instead"`
}

var (
	fileRead   = regexp.MustCompile(`\$?\.Files\.(\w+)\s+"([^"]*)"`)
	privateKey = regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY-----\s+[A-Za-z0-9+/]{20}`)
)

// dropFiles removes the files that the config names, and makes templates that read one get a marker instead.
func (a *adaptation) dropFiles() error {
	used := map[string]bool{}
	for _, name := range a.files.Names() {
		if drop, found := a.dropFor(name); found {
			used[drop.Path] = true
			if drop.Instead != "" {
				a.settings.DroppedDigests = append(a.settings.DroppedDigests, fmt.Sprintf("%x", sha256.Sum256(a.files[name])))
			}
			delete(a.files, name)
		} else if path.Ext(name) == ".key" || bytes.Contains(a.files[name], []byte("PRIVATE KEY")) && privateKey.Match(a.files[name]) {
			return fmt.Errorf("%s is a packaged private key, which anyone can read: add it to adapt.drop in the config", name)
		}
	}
	for _, drop := range a.cfg.Adapt.Drop {
		if !used[drop.Path] && drop.Versions.Spans(a.version) {
			return fmt.Errorf("adapt.drop no longer applies: the chart has no %s. Give the entry a range of versions", drop.Path)
		}
	}
	for _, file := range a.templates() {
		if err := a.markReads(file); err != nil {
			return err
		}
	}
	return nil
}

func (a *adaptation) dropFor(name string) (config.Drop, bool) {
	for _, drop := range a.cfg.Adapt.Drop {
		if drop.Versions.Spans(a.version) && (name == drop.Path || strings.HasPrefix(name, strings.TrimSuffix(drop.Path, "/")+"/")) {
			return drop, true
		}
	}
	return config.Drop{}, false
}

func (a *adaptation) markReads(file string) (err error) {
	if !bytes.Contains(a.files[file], []byte(".Files.")) {
		return nil
	}
	a.files[file] = fileRead.ReplaceAllFunc(a.files[file], func(call []byte) []byte {
		parts := fileRead.FindStringSubmatch(string(call))
		drop, found := a.dropFor(parts[2])
		if !found {
			return call
		}
		if parts[1] != "Get" {
			err = fmt.Errorf("%s: %s reads dropped files: rewrite it under adapt.edits in the config", file, call)
		}
		dropped := droppedFile{"dropped-file:" + parts[2] + ":", cmp.Or(drop.Instead, "these values need "+parts[2]+", which the operator's chart does not have")}
		if !slices.Contains(a.settings.DroppedFiles, dropped) {
			a.settings.DroppedFiles = append(a.settings.DroppedFiles, dropped)
		}
		return []byte("print " + strconv.Quote(dropped.Marker))
	})
	return err
}

func (a *adaptation) applyEdits() error {
	for _, edit := range a.cfg.Adapt.Edits {
		if !edit.Versions.Spans(a.version) {
			continue
		}
		find, err := regexp.Compile(edit.Find)
		if err != nil {
			return err
		}
		file := templatesDir + edit.Template
		if !find.Match(a.files[file]) {
			return fmt.Errorf("%s: adapt.edits no longer applies: nothing matches %s. Correct the entry, or give it a range of versions", file, edit.Find)
		}
		a.files[file] = find.ReplaceAllLiteral(a.files[file], []byte(edit.Replace))
	}
	return nil
}
