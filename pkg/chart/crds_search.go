package chart

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/agones-operator/agones-olm/pkg/charttree"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/crd"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/render"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// definitions are an upstream chart's CRDs, in order of name.
type definitions struct {
	crds []crd.CRD
	// services are those that the example makes, as NAMESPACE/NAME. Only a CRD's webhook has them looked for.
	services []string
}

// crdSearch renders an upstream chart for its CRDs.
type crdSearch struct {
	cfg          *config.Config
	version      version.Version
	files        fileset.Set
	hasSubcharts bool
}

func (s crdSearch) run() (definitions, error) {
	found, err := s.search()
	if err != nil {
		return definitions{}, fmt.Errorf("rendering the CRDs: %w", err)
	}
	if len(found.crds) == 0 && s.cfg.CRDs.Templates != "" {
		return definitions{}, fmt.Errorf("templates/%s renders no CRD: correct crds.templates and crds.switch in the config", s.cfg.CRDs.Templates)
	}
	slices.SortFunc(found.crds, func(a, b crd.CRD) int { return strings.Compare(a.Name, b.Name) })
	return found, nil
}

// search takes each CRD as the first profile to render it has it.
func (s crdSearch) search() (definitions, error) {
	var found definitions
	needed := s.without(s.isNoSource)
	for n, profile := range s.profiles() {
		texts, err := s.render(needed, profile, 0)
		if err != nil {
			return definitions{}, err
		}
		if err := s.refuseGenerated(needed, profile, texts); err != nil {
			return definitions{}, err
		}

		rendered, earlier := texts.Files, found.crds
		for _, file := range slices.Sorted(maps.Keys(rendered)) {
			crds, err := s.crdsIn(file, rendered[file])
			if err != nil {
				return definitions{}, fmt.Errorf("%s: %w", file, err)
			}
			if len(crds) > 0 && s.isSpent(file, needed[file]) {
				delete(needed, file)
			}
			found.crds = withNew(found.crds, earlier, crds)
		}
		if n == 0 {
			found.services, err = s.services(found.crds)
			if err != nil {
				return definitions{}, err
			}
		}
	}
	return found, nil
}

// withNew leaves out what an earlier profile has given, or another alias of a subchart. Two different definitions
// from one render both stay, for the bundle to refuse.
func withNew(known, earlier, more []crd.CRD) []crd.CRD {
	for _, c := range more {
		isEarlier := slices.ContainsFunc(earlier, func(e crd.CRD) bool { return e.Name == c.Name })
		isRepeat := slices.ContainsFunc(known, func(k crd.CRD) bool { return bytes.Equal(k.Text, c.Text) })
		if !isEarlier && !isRepeat {
			known = append(known, c)
		}
	}
	return known
}

func (s crdSearch) without(unwanted func(file string, text []byte) bool) fileset.Set {
	files := maps.Clone(s.files)
	maps.DeleteFunc(files, unwanted)
	return files
}

// isNoSource reports whether no CRD depends on a file.
func (s crdSearch) isNoSource(file string, _ []byte) bool {
	if !charttree.IsTemplate(file) {
		return path.Base(file) == schemaFile
	}
	mayRender := s.cfg.CRDs.Anywhere && !charttree.IsNotes(file)
	return !mayRender && !isCRDFile(file, s.cfg) && !charttree.IsPartial(file)
}

// isSpent reports whether a file that has given CRDs has nothing more to give.
func (s crdSearch) isSpent(file string, text []byte) bool {
	holdsOneCRD := bytes.Count(text, []byte(crdKind)) == 1 && holdsOnlyCRDs(file, text)
	return holdsOneCRD || !charttree.IsTemplate(file)
}

func (s crdSearch) profiles() []config.Profile {
	if !s.cfg.CRDs.Anywhere && !s.hasSubcharts {
		return []config.Profile{{}}
	}
	profiles := []config.Profile{{Values: s.cfg.API.Example}}
	for _, profile := range s.cfg.Profiles {
		if profile.Versions.Spans(s.version) {
			profiles = append(profiles, profile)
		}
	}
	return profiles
}

// render draws other generated values for each seed.
func (s crdSearch) render(files fileset.Set, profile config.Profile, seed int) (render.Texts, error) {
	chart, err := render.Load(files)
	if err != nil {
		return render.Texts{}, err
	}
	profile.Values, err = s.valuesFor(profile)
	if err != nil {
		return render.Texts{}, err
	}
	in, err := InputFor(profile, nil, s.version, s.cfg)
	if err != nil {
		return render.Texts{}, err
	}

	in.Generator, in.Now = &fakeGenerator{calls: seed}, in.Now.AddDate(seed, seed, seed)
	ctx, cancel := withTimeLimit()
	defer cancel()
	return chart.RenderTexts(ctx, in)
}

func (s crdSearch) valuesFor(profile config.Profile) (config.Values, error) {
	values := s.cfg.CRDs.Values
	if s.cfg.CRDs.Anywhere || s.hasSubcharts {
		values = values.Merged(s.cfg.Adapt.Defaults).Merged(profile.Values)
	}
	if s.cfg.CRDs.Switch != "" {
		values = values.With(s.cfg.CRDs.Switch, true)
	}
	return withAllGates(values, s.files, s.version, s.cfg)
}

// refuseGenerated finds a CRD that holds a generated value, such as a CA, by rendering with other ones.
func (s crdSearch) refuseGenerated(files fileset.Set, profile config.Profile, first render.Texts) error {
	if !first.Generates {
		return nil
	}

	const otherSeed = 1001
	again, err := s.render(files, profile, otherSeed)
	if err != nil {
		return err
	}
	for _, file := range slices.Sorted(maps.Keys(first.Files)) {
		if !slices.Equal(s.crdDocuments(file, first.Files[file]), s.crdDocuments(file, again.Files[file])) {
			return fmt.Errorf("%s: a CRD holds a value that the chart generates, such as a CA, and a bundle is the same for every cluster. "+
				"Under crds.values in the config, have the chart leave it to an injector; or take it out under adapt.edits", file)
		}
	}
	return nil
}

// crdDocuments takes all that a template among the CRDs' has, so that anything else in there is refused and not lost.
func (s crdSearch) crdDocuments(file, text string) []string {
	if isCRDFile(file, s.cfg) && !inCRDsFolder(file) {
		return documents(text)
	}
	return slices.DeleteFunc(documents(text), func(doc string) bool { return !hasKind(doc, crdKind) })
}

func hasKind(doc, kind string) bool {
	if !strings.Contains(doc, kind) {
		return false
	}
	if !strings.Contains("\n"+doc, "\nkind:") {
		var object struct{ Kind string }
		return yaml.Unmarshal([]byte(doc), &object) == nil && object.Kind == kind
	}
	_, rest, found := strings.Cut("\n"+doc, "\nkind:")
	value, _, _ := strings.Cut(rest, "\n")
	value, _, _ = strings.Cut(value, "#")
	return found && strings.Trim(value, " \r\"'") == kind
}

func (s crdSearch) crdsIn(file, text string) ([]crd.CRD, error) {
	var crds []crd.CRD
	for _, doc := range s.crdDocuments(file, text) {
		definition, err := forBundle(doc)
		if errors.Is(err, crd.ErrEmpty) {
			continue
		}
		if err != nil {
			return nil, err
		}
		crds = append(crds, definition)
	}
	return crds, nil
}

// forBundle writes a CRD out anew if its lines cannot be edited: it is JSON, say, or a template left its annotations empty.
func forBundle(doc string) (crd.CRD, error) {
	definition, refusal := crd.ForBundle([]byte(doc))
	if refusal == nil || errors.Is(refusal, crd.ErrEmpty) {
		return definition, refusal
	}

	var object map[string]any
	if yaml.Unmarshal([]byte(doc), &object) != nil {
		return crd.CRD{}, refusal
	}
	metadata, _ := object["metadata"].(map[string]any)
	if annotations, _ := metadata["annotations"].(map[string]any); len(annotations) == 0 {
		delete(metadata, "annotations")
	}
	plain, err := yaml.Marshal(object)
	if err != nil {
		return crd.CRD{}, err
	}
	return crd.ForBundle(plain)
}

// services renders the rest of the chart, if a CRD has a conversion webhook.
func (s crdSearch) services(crds []crd.CRD) ([]string, error) {
	converts := slices.ContainsFunc(crds, func(c crd.CRD) bool {
		_, name := c.ConversionService()
		return name != ""
	})
	if !converts {
		return nil, nil
	}

	rest := s.without(func(file string, text []byte) bool {
		isCRDTemplate := isCRDFile(file, s.cfg) && !inCRDsFolder(file) && !charttree.IsPartial(file)
		return isCRDTemplate || holdsOnlyCRDs(file, text) || charttree.IsNotes(file) || path.Base(file) == schemaFile
	})
	texts, err := s.render(rest, config.Profile{Values: s.cfg.API.Example}, 0)
	if err != nil {
		return nil, err
	}

	var services []string
	for file, text := range texts.Files {
		for _, doc := range slices.DeleteFunc(documents(text), func(doc string) bool { return !hasKind(doc, "Service") }) {
			objects, err := render.Documents{}.Parse(file, doc)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", file, err)
			}
			services = append(services, cmp.Or(objects[0].GetNamespace(), s.cfg.API.Namespace)+"/"+objects[0].GetName())
		}
	}
	return services, nil
}
