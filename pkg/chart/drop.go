package chart

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/charttree"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/render"
)

var (
	fileRead   = regexp.MustCompile(`\$?\.Files\.(\w+)\s+"([^"]*)"`)
	privateKey = regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY-----\s+[A-Za-z0-9+/]{20}`)
)

// checkDrops stops a version that lacks what the config drops.
func (a *adaptation) checkDrops() error {
	used := map[string]bool{}
	for name := range a.files {
		if drop, found := a.dropFor(name); found {
			used[drop.Path] = true
		}
	}

	for _, drop := range a.cfg.Adapt.Drop {
		if !used[drop.Path] && drop.Versions.Spans(a.version) {
			return fmt.Errorf("adapt.drop no longer applies: the chart has no %s. Give the entry a range of versions", drop.Path)
		}
	}
	return nil
}

// dropFiles removes the files that the config names, and makes templates that read one get a marker instead.
func (a *adaptation) dropFiles() error {
	for _, name := range a.files.Names() {
		drop, found := a.dropFor(name)
		switch {
		case found:
			if drop.Instead != "" {
				a.settings.DroppedDigests = append(a.settings.DroppedDigests, render.PackagedDigests(a.files[name])...)
			}
			a.remove(name)
		case isPrivateKey(name, a.files[name]):
			return fmt.Errorf("%s is a packaged private key, which anyone can read: add it to adapt.drop in the config", name)
		}
	}

	for _, file := range a.templates() {
		if err := a.markReads(file); err != nil {
			return err
		}
	}
	return nil
}

// PackagedKeys returns the files of an unpacked chart that hold a private key.
func PackagedKeys(files fileset.Set) []string {
	return slices.DeleteFunc(files.Names(), func(name string) bool { return !isPrivateKey(name, files[name]) })
}

func isPrivateKey(name string, data []byte) bool {
	if path.Ext(name) == ".key" {
		return true
	}
	// The plain search spares the slower pattern on all but a few files.
	return bytes.Contains(data, []byte("PRIVATE KEY")) && privateKey.Match(data)
}

func (a *adaptation) dropFor(name string) (config.Drop, bool) {
	for _, drop := range a.cfg.Adapt.Drop {
		covers := name == drop.Path || strings.HasPrefix(name, strings.TrimSuffix(drop.Path, "/")+"/")
		if covers && drop.Versions.Spans(a.version) {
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
		method, name := parts[1], parts[2]
		dir, _ := charttree.Split(file)
		drop, found := a.dropFor(dir + name)
		if !found {
			return call
		}
		if method == "Glob" && drop.Instead == "" {
			return call // it finds nothing, and the config has no objection to that
		}
		if method != "Get" {
			err = fmt.Errorf("%s: %s reads dropped files: rewrite it under adapt.edits in the config", file, call)
		}
		dropped := render.DroppedFile{
			Marker:  "dropped-file:" + name + ":",
			Instead: cmp.Or(drop.Instead, "these values need "+name+", which the operator's chart does not have"),
		}
		if !slices.Contains(a.settings.DroppedFiles, dropped) {
			a.settings.DroppedFiles = append(a.settings.DroppedFiles, dropped)
		}
		return []byte("print " + strconv.Quote(dropped.Marker))
	})
	return err
}
