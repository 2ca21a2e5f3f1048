package chart

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/agones-operator/agones-olm/pkg/charttree"
)

// TemplateError is a render that failed at a line of an upstream template.
type TemplateError struct {
	Template string
	Line     int
	Message  string
}

func (e TemplateError) Error() string {
	return fmt.Sprintf("%s:%d: %s", charttree.FileOf(e.Template), e.Line, e.Message)
}

// locator finds where a render failed. For fail and required, Helm names only the outermost template, which is ours.
type locator struct {
	// origins and parts lead from Helm's names to upstream's.
	origins map[string]string
	parts   []charttree.Part
	// said is the chart's own message, if it gave one.
	said string
}

func (l *locator) funcs() template.FuncMap {
	refuse := func(message string) error {
		l.said = strings.TrimSpace(message)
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

var hiddenLine = regexp.MustCompile(`[^\s/"]+/(\S*?templates/upstream/[^\s:"]+):(\d+)`)

// locate gives the innermost line of upstream's in the error, if there is one.
func (l *locator) locate(err error) error {
	trace := strings.TrimSpace(err.Error())
	message := l.said
	if message == "" {
		message = strings.TrimSpace(trace[strings.LastIndex(trace, "\n")+1:])
	}

	for _, match := range slices.Backward(hiddenLine.FindAllStringSubmatch(trace, -1)) {
		if name, known := l.origins[l.unalias(match[1])]; known {
			line, _ := strconv.Atoi(match[2]) // the pattern admits only digits
			return TemplateError{Template: name, Line: line, Message: message}
		}
	}
	if l.said != "" {
		return errors.New(l.said)
	}
	return err
}

func (l *locator) unalias(file string) string {
	prefix, rest := charttree.Split(file)
	for _, part := range l.parts {
		if part.Prefix() == prefix {
			return part.Dir + rest
		}
	}
	return file
}
