package render

import (
	"context"
	"fmt"
	"reflect"
	"strings"
	"text/template"
)

// The limits of one run of a chart's templates.
const (
	// mostSteps counts loop items and calls of templates.
	mostSteps = 500_000
	// mostText counts what loops write, and what the functions that can multiply text give.
	mostText = 256 << 20
)

// budget stops a template that would run for ever or fill the memory. What its counts cannot see, such as a list that
// is copied at each step, ends with ctx.
type budget struct {
	ctx         context.Context
	steps, text float64
	// exceeded is kept, because Helm's engine keeps only the text of an error.
	exceeded error
}

// spend takes floats, so that no count can overflow.
func (b *budget) spend(steps, text float64) error {
	b.steps += max(0, steps)
	b.text += max(0, text)

	switch {
	case b.steps > mostSteps:
		b.exceeded = fmt.Errorf("the templates pass the limit of %d loop items and calls in one render", mostSteps)
	case b.text > mostText:
		b.exceeded = fmt.Errorf("the templates pass the limit of %d MiB of text in one render", mostText>>20)
	default:
		b.exceeded = context.Cause(b.ctx)
	}
	return b.exceeded
}

func (b *budget) funcs() template.FuncMap {
	repeat, indent := sprigFuncs["repeat"].(func(int, string) string), sprigFuncs["indent"].(func(int, string) string)
	untilStep, seq := sprigFuncs["untilStep"].(func(int, int, int) []int), sprigFuncs["seq"].(func(...int) string)
	cat := sprigFuncs["cat"].(func(...any) string)

	indented := func(spaces int, text string) (string, error) {
		if err := b.spend(0, float64(spaces)*float64(1+strings.Count(text, "\n"))); err != nil {
			return "", err
		}
		return indent(spaces, text), nil
	}
	counted := func(start, stop, step int) ([]int, error) {
		if err := b.spendOnCount(start, stop, step); err != nil {
			return nil, err
		}
		return untilStep(start, stop, step), nil
	}

	return template.FuncMap{
		"olmLoop": func(bodySize int) (string, error) { return "", b.spend(1, float64(bodySize)) },
		"olmStep": func(data reflect.Value) (reflect.Value, error) { return data, b.spend(1, 0) },

		"print":  func(parts ...any) (string, error) { return b.written(fmt.Sprint(parts...)) },
		"printf": func(format string, parts ...any) (string, error) { return b.written(fmt.Sprintf(format, parts...)) },
		"cat":    func(parts ...any) (string, error) { return b.written(cat(parts...)) },
		"repeat": func(count int, text string) (string, error) {
			if err := b.spend(0, float64(count)*float64(len(text))); err != nil {
				return "", err
			}
			return repeat(count, text), nil
		},
		"indent": indented,
		"nindent": func(spaces int, text string) (string, error) {
			text, err := indented(spaces, text)
			return "\n" + text, err
		},

		"untilStep": counted,
		"until": func(count int) ([]int, error) {
			if count < 0 {
				return counted(0, count, -1)
			}
			return counted(0, count, 1)
		},
		"seq": func(bounds ...int) (string, error) {
			if err := b.spendOnSequence(bounds); err != nil {
				return "", err
			}
			return seq(bounds...), nil
		},
	}
}

func (b *budget) written(text string) (string, error) { return text, b.spend(0, float64(len(text))) }

func (b *budget) spendOnCount(start, stop, step int) error {
	if step == 0 {
		return nil
	}
	return b.spend((float64(stop)-float64(start))/float64(step), 0)
}

// spendOnSequence takes the arguments of seq: END, or START END, or START STEP END.
func (b *budget) spendOnSequence(bounds []int) error {
	switch len(bounds) {
	case 1:
		return b.spendOnCount(min(1, bounds[0]), max(1, bounds[0]), 1)
	case 2:
		return b.spendOnCount(min(bounds[0], bounds[1]), max(bounds[0], bounds[1]), 1)
	case 3:
		return b.spendOnCount(bounds[0], bounds[2], bounds[1])
	}
	return nil
}
