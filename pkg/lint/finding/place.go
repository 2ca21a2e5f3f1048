package finding

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/text"
	"github.com/agones-operator/agones-olm/pkg/yamldoc"
)

// maxMessage is there because the message of a library may quote a whole schema.
const maxMessage = 800

// Place is a line of a file, named as the user named it. Line 0 stands for the whole file or folder.
type Place struct {
	File string
	Line int
}

// In is the place of a whole file or folder.
func In(file string) Place { return Place{File: file} }

// PlaceOf returns where f was found.
func PlaceOf(f Finding) Place { return Place{File: f.File, Line: f.Line} }

// Join names a path inside a target. It does not clean the target's name, which may be an image reference.
func Join(target, path string) string {
	target = strings.TrimSuffix(target, "/")
	switch {
	case path == ".":
		return target
	case target == ".":
		return path
	}
	return target + "/" + path
}

func (p Place) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// Printable is String for the start of a line of output, where it must not look like a workflow command.
func (p Place) Printable() string {
	p.File = text.Line(p.File)
	if strings.HasPrefix(strings.TrimSpace(p.File), ":") {
		p.File = "./" + p.File
	}
	return p.String()
}

// Errorf reports a fault at p.
func (p Place) Errorf(format string, args ...any) Finding { return p.Reportf(Error, format, args...) }

// Warnf reports a doubt at p.
func (p Place) Warnf(format string, args ...any) Finding { return p.Reportf(Warning, format, args...) }

// Reportf makes a finding at p.
func (p Place) Reportf(severity Severity, format string, args ...any) Finding {
	message := shorten(fmt.Sprintf(format, args...))
	return Finding{Severity: severity, File: p.File, Line: p.Line, Message: message}
}

// Failure reports why the file at p could not be read, at the line that err names.
func (p Place) Failure(err error) Finding {
	if syntax, ok := errors.AsType[*yamldoc.Error](err); ok {
		p.Line = cmp.Or(syntax.Line, p.Line)
		return p.Errorf("%s", syntax.Reason)
	}
	if access, ok := errors.AsType[*fs.PathError](err); ok {
		return p.Errorf("%v", access.Err)
	}
	return p.Errorf("%v", err)
}

func shorten(message string) string {
	if len(message) <= maxMessage {
		return message
	}
	start := message[:maxMessage*2/3]
	end := message[len(message)-maxMessage/3:]
	return strings.ToValidUTF8(start+" ... "+end, "")
}
