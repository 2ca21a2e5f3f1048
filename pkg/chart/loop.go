package chart

import (
	"context"
	"iter"
	"maps"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/engine"
)

// Helm's engine parses every template at each call, which costs as much as running them. So an analysis calls it once,
// on this template. Its loop is over a Go function, which yields the context of one render after another.
const loopTemplate = `{{ range olmRenders . }}{{ include (print .Template.BasePath "/_loop-body") . | olmRendered }}{{ end }}`

// parsingOnce runs work, in which the probe's renders share one parse. That is for the first driver, whose charts
// have no subcharts. A render that fails ends the work at once, with an error that is not worded for users.
func (p *Probe) parsingOnce(work func() error) error {
	if p.settings.Driver == secondDriver {
		return work()
	}

	files := maps.Clone(p.marked)
	files[templatesDir+"_loop-body"] = files[templatesDir+driverTemplate]
	files[templatesDir+driverTemplate] = []byte(loopTemplate)
	delete(files, templatesDir+"NOTES.txt")
	looping, err := load(files)
	if err != nil {
		return err
	}

	var manifest string
	var workErr error
	funcs := p.funcs()
	funcs["olmRendered"] = func(text string) string {
		manifest = strings.ReplaceAll(text, "<no value>", "")
		return ""
	}
	funcs["olmRenders"] = func(root map[string]any) iter.Seq[map[string]any] {
		return func(execute func(map[string]any) bool) {
			p.inLoop = func(top common.Values) string {
				next := maps.Clone(root)
				next["Values"], next["Release"] = top["Values"], top["Release"]
				execute(next)
				return manifest
			}
			workErr = work()
		}
	}

	defer func() { p.inLoop = nil }()
	top := common.Values{"Values": common.Values{}, "Capabilities": common.DefaultCapabilities}
	if _, err := (engine.Engine{CustomTemplateFuncs: funcs}).RenderWithContext(context.Background(), looping, top); err != nil {
		return err
	}
	return workErr
}
