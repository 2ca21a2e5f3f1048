package render

import (
	"bytes"
	"fmt"
	"maps"
	"path"
	"strings"
	"text/template"

	"helm.sh/helm/v4/pkg/chart/common"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	utiljson "k8s.io/apimachinery/pkg/util/json"
)

// ownTemplates are for the overlay to include. olm.patch takes (list ROOT KIND NAME TEMPLATE), and olm.add (list ROOT TEMPLATE).
const ownTemplates = `{{ define "olm.patch" }}{{ range olmVisits . }}{{ $_ := include (last $) . }}{{ end }}{{ end }}` +
	`{{ define "olm.add" }}{{ include (last .) (first .) | olmAdd }}{{ end }}`

// addOverlay puts the overlay outside templates/, where Helm parses it last, so that its definitions win.
func (r *renderer) addOverlay(chart *helmchart.Chart, entry string) {
	if part := r.overlayParts[entry]; part != "" {
		chart.Templates = append(chart.Templates, &common.File{Name: "_overlay.tpl", Data: []byte(part + ownTemplates)})
	}
}

// callOverlay runs one of the overlay's templates, if it has it. The chart's own definitions are there for it to include.
func (r *renderer) callOverlay(name string, top common.Values, funcs template.FuncMap) (string, error) {
	if r.overlayParts[name] == "" {
		return "", nil
	}

	chart := withTemplates(r.enabled, func(_ *helmchart.Chart, file *common.File) *common.File {
		if !bytes.Contains(file.Data, []byte("define")) {
			return nil
		}
		dir, base := path.Split(file.Name)
		if !strings.HasPrefix(base, "_") {
			base = "_" + base + "_" // Helm parses such a file, and does not render it
		}
		return &common.File{Name: dir + base, Data: file.Data}
	})
	r.addOverlay(chart, name)
	chart.Templates = append(chart.Templates, &common.File{Name: name, Data: fmt.Appendf(nil, "{{ include %q . }}", name)})

	all := template.FuncMap{"lookup": r.lookups.asNow(r.ctx)}
	maps.Copy(all, funcs)
	files, err := r.runHelm(chart, top, newKeeper(r, r.state), all)
	return files[chart.Name()+"/"+name], err
}

// finishWithOverlay lets overlay.finish patch and add objects. A patch's template gets .root and .object; it changes .object in
// place, or unsets it to leave it out.
func (r *renderer) finishWithOverlay(p *pass, objects []Object) ([]Object, error) {
	visits := map[int]map[string]any{}
	visit := func(patch []any) ([]any, error) {
		if len(patch) != 4 {
			return nil, fmt.Errorf("olm.patch takes (list . KIND NAME TEMPLATE), and is given %d items", len(patch))
		}

		var found []any
		for i, o := range objects {
			if o.GetKind() != patch[1] || o.GetName() != patch[2] {
				continue
			}
			if visits[i] == nil {
				visits[i] = map[string]any{"root": patch[0], "object": o.DeepCopy().Object}
			}
			found = append(found, visits[i])
		}
		if found == nil {
			return nil, fmt.Errorf("%s has nothing to patch: the chart renders no %s named %s", patch[3], patch[1], patch[2])
		}
		return found, nil
	}

	add := func(text string) (string, error) {
		added, err := r.in.Cache.documents.Parse(path.Base(OverlayFile), text)
		objects = append(objects, added...)
		return "", err
	}

	valuesOf(p.top)["operator"] = valuesOf(r.top)["operator"]
	if _, err := r.callOverlay(finishTemplate, p.top, template.FuncMap{"olmVisits": visit, "olmAdd": add}); err != nil {
		return nil, err
	}

	var patched []Object
	for i, o := range objects {
		if visits[i] != nil {
			// Templates put in types that an object may not hold, such as int.
			var content map[string]any
			if err := utiljson.Unmarshal([]byte(asJSON(visits[i]["object"])), &content); err != nil {
				return nil, fmt.Errorf("the overlay makes %s %s something that is no object", o.GetKind(), o.GetName())
			}
			o = o.with(content)
		}
		if len(o.Object) > 0 {
			patched = append(patched, o)
		}
	}
	return patched, nil
}
