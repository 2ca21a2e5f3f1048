package stage

import "errors"

type fatal struct{ error }

func (f fatal) Unwrap() error { return f.error }

// Fatal marks an error that is no fault of one version, such as a full disk, and so ends the run. Nil stays nil.
func Fatal(err error) error {
	if err == nil {
		return nil
	}
	return fatal{err}
}

// IsFatal reports whether err ends the run.
func IsFatal(err error) bool {
	_, marked := errors.AsType[fatal](err)
	return marked
}

type named struct {
	error
	stage string
}

func (n named) Unwrap() error { return n.error }

// In notes the stage in which err arose, unless it is noted already. Nil stays nil.
func In(name string, err error) error {
	if err == nil || Of(err) != "" {
		return err
	}
	return named{err, name}
}

// Of returns the stage that In noted, or nothing.
func Of(err error) string {
	noted, _ := errors.AsType[named](err)
	return noted.stage
}
