package check

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/agones-operator/agones-olm/pkg/internal/yamldoc"
)

// Severity says whether a finding fails a run.
type Severity string

// An Error always fails a run, and a Warning only a strict one.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Finding is one fault, or one doubt.
type Finding struct {
	Rule     string
	Severity Severity
	File     string
	// Line is 0 for a finding about a whole file or folder.
	Line            int
	Message, Remedy string
	// aborted marks a rule that could not reach a verdict, which scorecard calls the state "error".
	aborted bool
}

func (f Finding) isError() bool { return f.Severity == Error }

func (f Finding) remedy(format string, args ...any) Finding {
	f.Remedy = fmt.Sprintf(format, args...)
	return f
}

func (f Finding) aborts() Finding {
	f.aborted = true
	return f
}

func compareFindings(a, b Finding) int {
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Severity, b.Severity),
		cmp.Compare(a.Message, b.Message), cmp.Compare(a.Rule, b.Rule))
}

// place is a line of a file, named as the user named it.
type place struct {
	file string
	line int
}

func (p place) String() string {
	if p.line == 0 {
		return p.file
	}
	return fmt.Sprintf("%s:%d", p.file, p.line)
}

func (p place) errorf(format string, args ...any) Finding { return p.finding(Error, format, args...) }

func (p place) warnf(format string, args ...any) Finding { return p.finding(Warning, format, args...) }

func (p place) finding(severity Severity, format string, args ...any) Finding {
	// Upstream's messages may quote a whole schema.
	const maxMessage = 800
	message := fmt.Sprintf(format, args...)
	if len(message) > maxMessage {
		message = strings.ToValidUTF8(message[:maxMessage*2/3]+" ... "+message[len(message)-maxMessage/3:], "")
	}
	return Finding{Severity: severity, File: p.file, Line: p.line, Message: message}
}

// failure reports why the file at p could not be read, at the line that err names.
func (p place) failure(err error) Finding {
	if syntax, ok := errors.AsType[*yamldoc.Error](err); ok {
		return place{p.file, cmp.Or(syntax.Line, p.line)}.errorf("%s", syntax.Reason)
	}
	if access, ok := errors.AsType[*fs.PathError](err); ok {
		err = access.Err
	}
	return p.errorf("%v", err)
}

// document is parsed YAML that can say where its fields are.
type document struct {
	file string
	root *yaml.Node
}

// at finds a field path, or as much of it as exists.
func (d document) at(format string, args ...any) place {
	return place{d.file, yamldoc.Line(d.root, fmt.Sprintf(format, args...))}
}

func (d document) line(line int) place { return place{d.file, line} }

// text returns a scalar as it is spelt, or nothing.
func (d document) text(keys ...string) string {
	if node := yamldoc.Get(d.root, keys...); node != nil && node.Tag != "!!null" {
		return node.Value
	}
	return ""
}

// shown joins the name of a target and a path inside it. It does not clean name, which may be an image reference.
func shown(name, path string) string {
	switch name = strings.TrimSuffix(name, "/"); {
	case path == ".":
		return name
	case name == ".":
		return path
	}
	return name + "/" + path
}
