package render

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"helm.sh/helm/v4/pkg/chart/common"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/engine"
)

// pass is one run of upstream's templates.
type pass struct {
	// top is the context as the templates have left it.
	top     common.Values
	files   map[string]string
	objects []Object
	// generated has the function and arguments behind each value that a template asked for, by its key in the State.
	generated map[string]call
}

// runPass takes generated values from state, and adds those that it lacks.
func (r *renderer) runPass(state State) (*pass, error) {
	p, err := r.runTemplates(state)
	if err != nil {
		return nil, err
	}
	p.objects, err = r.objectsOf(p.files)
	return p, err
}

func (r *renderer) runTemplates(state State) (*pass, error) {
	chart := withTemplates(r.enabled, func(owner *helmchart.Chart, file *common.File) *common.File {
		enter := "{{olmEnter " + strconv.Quote(templateName(owner.ChartFullPath()+"/"+file.Name)) + "}}"
		return &common.File{Name: file.Name, Data: slices.Concat([]byte(enter), file.Data, []byte("{{olmLeave}}"))}
	})
	r.addOverlay(chart, "")

	keeper := newKeeper(r, state)
	p := &pass{top: r.contextForUpstream(), generated: keeper.asked}
	var err error
	p.files, err = r.runHelm(chart, p.top, keeper, template.FuncMap{"lookup": r.lookups.asAtRevision(r.ctx)})
	return p, err
}

// objectsOf parses what each template has written.
func (r *renderer) objectsOf(files map[string]string) ([]Object, error) {
	var objects []Object
	for _, file := range slices.Sorted(maps.Keys(files)) {
		if strings.HasSuffix(file, notesFile) {
			continue
		}
		parsed, err := r.in.Cache.documents.Parse(templateName(file), files[file])
		if err != nil {
			_, path, _ := strings.Cut(file, "/")
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		objects = append(objects, parsed...)
	}
	return objects, nil
}

// runHelm runs Helm's engine with our functions.
func (r *renderer) runHelm(chart *helmchart.Chart, top common.Values, keeper *keeper, more template.FuncMap) (map[string]string, error) {
	var verdict verdict
	budget := &budget{ctx: r.ctx}
	funcs := template.FuncMap{
		"olmCertificate":  r.certificates.named,
		"olmChecksum":     r.certificates.checksum,
		"buildCustomCert": buildCustomCert,
		"keys":            sortedKeys,
		"values":          sortedValues,
		// The overlay's definitions are parsed in every run, though only overlay.finish can patch.
		"olmVisits": func([]any) ([]any, error) { return nil, errors.New("olm.patch works only in overlay.finish") },
		"olmAdd":    func(string) (string, error) { return "", errors.New("olm.add works only in overlay.finish") },
	}
	for _, each := range []template.FuncMap{keeper.funcs(budget), budget.funcs(), verdict.funcs(), r.funcs, more} {
		maps.Copy(funcs, each)
	}

	files, err := engine.Engine{CustomTemplateFuncs: funcs}.RenderWithContext(r.ctx, chart, top)
	if err != nil {
		return nil, verdict.explain(err, budget.exceeded)
	}
	return files, nil
}

// sortedKeys is Helm's "keys", whose own order is random and would make revisions.
func sortedKeys(dicts ...map[string]any) []string {
	keys := []string{}
	for _, dict := range dicts {
		keys = append(keys, slices.Sorted(maps.Keys(dict))...)
	}
	return keys
}

func sortedValues(dict map[string]any) []any {
	values := []any{}
	for _, key := range sortedKeys(dict) {
		values = append(values, dict[key])
	}
	return values
}
