package branch

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/config"
)

// solver proposes changes under which a term has some result. No proposal means that it cannot, and the zero Change
// that it may have it already.
type solver struct {
	*Analysis
	current config.Values
	// steps are those that are left. The text of a large helper is a large term.
	steps int
}

func (a *Analysis) solver(current config.Values) *solver {
	const patience = 3000
	return &solver{Analysis: a, current: current, steps: patience}
}

func asItIs() []Change { return []Change{{}} }

func onlyIf(holds bool) []Change {
	if holds {
		return asItIs()
	}
	return nil
}

// solve makes a term true or false, as an "if" sees it.
func (s *solver) solve(t term, want bool) []Change {
	s.steps--
	if s.steps < 0 {
		return asItIs()
	}

	switch t := t.(type) {
	case constant:
		return onlyIf(isTrue(t.value) == want)
	case call:
		return s.solveCall(t, want)
	}
	return s.solveValue(t, func(path []string, value any) []any {
		return s.candidates(path, value, want)
	})
}

func (s *solver) solveCall(c call, want bool) []Change {
	switch name := c.function; {
	case name == "not" && len(c.arguments) == 1:
		return s.solve(c.arguments[0], !want)
	case name == "and" && want, name == "or" && !want:
		return s.all(c.arguments, want)
	case name == "and", name == "or":
		return s.any(c.arguments, want)
	case name == "dict", name == "list":
		return onlyIf((len(c.arguments) > 0) == want)
	case mentionsKubernetes(c, 3):
		return []Change{{}, {OldKubernetes: true}}
	}

	if c.function == "has" && want && len(c.arguments) == 2 {
		return s.holding(c.arguments[1], constantsIn(c.arguments[0], nesting))
	}

	subject, constants := splitComparison(c.arguments)
	switch name := c.function; {
	case len(constants) == 0:
	case name == "eq", name == "contains", name == "hasPrefix", name == "hasSuffix":
		return s.equal(subject, constants[0], want)
	case slices.Contains([]string{"gt", "ge", "lt", "le"}, name):
		return s.ordered(subject, constants[0], want)
	}

	// Most other functions give something for something, and nothing for nothing.
	variable := slices.DeleteFunc(slices.Clone(c.arguments), func(t term) bool {
		_, isConstant := t.(constant)
		return isConstant
	})
	return smallestFirst(append(asItIs(), s.any(variable, want)...))
}

func mentionsKubernetes(t term, depth int) bool {
	c, isCall := t.(call)
	if !isCall || depth == 0 {
		return isCapability(t, "KubeVersion")
	}
	return slices.ContainsFunc(c.arguments, func(argument term) bool { return mentionsKubernetes(argument, depth-1) })
}

func (s *solver) all(terms []term, want bool) []Change {
	ways := asItIs()
	for _, t := range terms {
		ways = combined(ways, s.solve(t, want))
	}
	return ways
}

func (s *solver) any(terms []term, want bool) []Change {
	var ways []Change
	for _, t := range terms {
		ways = append(ways, s.solve(t, want)...)
	}
	return smallestFirst(ways)
}

func combined(these, those []Change) []Change {
	var ways []Change
	for _, this := range these {
		for _, that := range those {
			ways = append(ways, this.Plus(that))
		}
	}
	return smallestFirst(ways)
}

// equal makes a term equal to a constant, or unequal.
func (s *solver) equal(t term, target any, want bool) []Change {
	s.steps--
	switch t := t.(type) {
	case constant:
		return onlyIf(same(t.value, target) == want)
	case call:
		return s.equalCall(t, target, want)
	}

	return s.solveValue(t, func(path []string, value any) []any {
		_, isFlag := value.(bool)
		switch {
		case same(value, target) == want:
			return nil
		case isFlag:
			return []any{value != true}
		case want:
			return []any{target}
		}
		others := slices.DeleteFunc(slices.Clone(s.compared[strings.Join(path, ".")]), func(other any) bool { return same(other, target) })
		return append(others, Placeholder)
	})
}

func (s *solver) equalCall(c call, target any, want bool) []Change {
	if len(c.arguments) == 0 || s.steps < 0 {
		return onlyIf(c.function != "or" || !want)
	}

	last := len(c.arguments) - 1
	switch c.function {
	case "and":
		return combined(s.all(c.arguments[:last], true), s.equal(c.arguments[last], target, want))
	case "or":
		var ways []Change
		for _, argument := range c.arguments {
			ways = append(ways, s.equal(argument, target, want)...)
		}
		return smallestFirst(ways)
	case "not", "eq":
		return s.solve(c, same(target, true) == want)
	}
	return smallestFirst(append(asItIs(), s.equal(c.arguments[last], target, want)...))
}

// nesting is how deep into a term the search for its constants or its values goes.
const nesting = 8

// constantsIn returns the texts that a term may come to, leaving out the conditions for them.
func constantsIn(t term, depth int) []any {
	if c, isConstant := t.(constant); isConstant {
		return []any{c.value}
	}
	c, _ := t.(call)
	if depth == 0 || len(c.arguments) == 0 {
		return nil
	}
	if c.function == "and" {
		return constantsIn(c.arguments[len(c.arguments)-1], depth-1)
	}

	var found []any
	for _, argument := range c.arguments {
		found = append(found, constantsIn(argument, depth-1)...)
	}
	return found
}

// holding puts one of some items into a list.
func (s *solver) holding(list term, items []any) []Change {
	ways := asItIs()
	for _, item := range items {
		ways = append(ways, s.adding(list, item, nesting)...)
	}
	return distinct(ways)
}

func (s *solver) adding(list term, item any, depth int) []Change {
	if isCapability(list, "APIVersions") {
		return []Change{{APIVersions: []string{fmt.Sprint(item)}}}
	}
	if c, isCall := list.(call); isCall && depth > 0 {
		var ways []Change
		for _, argument := range c.arguments {
			ways = append(ways, s.adding(argument, item, depth-1)...)
		}
		return distinct(ways)
	}

	return s.solveValue(list, func(_ []string, value any) []any {
		items, isList := value.([]any)
		if !isList || slices.ContainsFunc(items, func(held any) bool { return same(held, item) }) {
			return nil
		}
		return []any{append(slices.Clone(items), item)}
	})
}

// ordered tries both sides of a bound, whichever way the comparison goes.
func (s *solver) ordered(t term, bound any, want bool) []Change {
	number, _ := bound.(int)
	if c, isCall := t.(call); isCall && c.function == "len" {
		return smallestFirst(append(asItIs(), s.any(c.arguments, want)...))
	}
	return smallestFirst(slices.Concat(asItIs(), s.equal(t, number+1, true), s.equal(t, max(0, number-1), true)))
}

func same(a, b any) bool { return fmt.Sprint(a) == fmt.Sprint(b) }
