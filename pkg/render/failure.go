package render

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"text/template"
)

// TemplateError is a render that failed at a line of an upstream template.
type TemplateError struct {
	// File is the template's path in the chart.
	File    string
	Line    int
	Message string
}

func (e TemplateError) Error() string { return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message) }

// verdict is what a chart says with fail or required. Helm's own functions would name only the outermost template.
type verdict struct{ message string }

func (v *verdict) funcs() template.FuncMap {
	refuse := func(message string) error {
		v.message = strings.TrimSpace(message)
		return errors.New("refused")
	}

	return template.FuncMap{
		"fail": func(message string) (string, error) { return "", refuse(message) },
		"required": func(message string, value any) (any, error) {
			if value == nil || value == "" {
				return nil, refuse(message)
			}
			return value, nil
		},
	}
}

var templateLine = regexp.MustCompile(`[^\s/"(]+/((?:charts/[^/\s]+/)*templates/[^\s:"]+):(\d+)`)

var parseErrorPlace = regexp.MustCompile(`^parse error at \(\S+\): `)

// explain cuts Helm's trace down to its innermost line of upstream's, and the cause.
func (v *verdict) explain(err, exceeded error) error {
	trace := strings.TrimSpace(err.Error())
	cause := v.message
	if exceeded != nil {
		cause = exceeded.Error()
	}

	lines := templateLine.FindAllStringSubmatch(trace, -1)
	switch {
	case len(lines) > 0:
		innermost := lines[len(lines)-1]
		line, _ := strconv.Atoi(innermost[2]) // the pattern admits only digits
		lastLine := strings.TrimSpace(trace[strings.LastIndex(trace, "\n")+1:])
		return TemplateError{File: innermost[1], Line: line, Message: cmp.Or(cause, parseErrorPlace.ReplaceAllString(lastLine, ""))}
	case cause != "":
		return errors.New(cause)
	}
	return err
}
