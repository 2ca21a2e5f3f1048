package branch

import (
	"fmt"
	"slices"
)

// term is what is known of an expression's result before any render: a reference, a constant or a call.
// Nil stands for what is not known.
type term any

// reference is a part's root context, or the fields below it, such as Values and what it holds.
type reference struct {
	scope  []string
	fields []string
}

// anyKey is a field whose name is not known, as with the items of a loop.
const anyKey = "*"

type constant struct{ value any }

// call is a function's result. "and" and "or" also stand for text that a template writes under conditions.
type call struct {
	function  string
	arguments []term
}

func and(terms ...term) term { return call{"and", terms} }

func or(terms ...term) term { return call{"or", terms} }

func not(t term) term { return call{"not", []term{t}} }

// valuePath returns where a term lies in the whole chart's values, if it does.
func valuePath(t term) (path []string, isValue bool) {
	r, isReference := t.(reference)
	if !isReference || len(r.fields) < 2 || r.fields[0] != "Values" {
		return nil, false
	}
	if r.fields[1] == "global" {
		return r.fields[1:], true
	}
	return slices.Concat(r.scope, r.fields[1:]), true
}

func isCapability(t term, name string) bool {
	r, isReference := t.(reference)
	return isReference && len(r.fields) >= 2 && r.fields[0] == "Capabilities" && r.fields[1] == name
}

func field(t term, names ...string) term {
	for _, name := range names {
		t = member(t, name)
	}
	return t
}

func member(t term, name string) term {
	switch t := t.(type) {
	case reference:
		if slices.Equal(t.fields, []string{"Subcharts"}) {
			return reference{scope: append(slices.Clone(t.scope), name)}
		}
		return reference{scope: t.scope, fields: append(slices.Clone(t.fields), name)}
	case call:
		return memberOfCall(t, name)
	}
	return nil
}

func memberOfCall(c call, name string) term {
	switch c.function {
	case "dict":
		for pair := range slices.Chunk(c.arguments, 2) {
			if len(pair) == 2 && keyOf(pair[0]) == name {
				return pair[1]
			}
		}
	case "or", "merge", "mustMerge", "mergeOverwrite", "mustMergeOverwrite", "deepCopy", "omit", "pick":
		for _, argument := range c.arguments {
			if found := member(argument, name); found != nil {
				return found
			}
		}
	}
	return nil
}

func keyOf(t term) string {
	if c, isConstant := t.(constant); isConstant {
		return fmt.Sprint(c.value)
	}
	return anyKey
}

// apply folds the functions that only pick a field, and gives those that mean the same one name.
func apply(function string, arguments []term) term {
	if len(arguments) == 0 {
		return call{function: function}
	}

	last := len(arguments) - 1
	switch function {
	case "index", "get", "hasKey":
		return pick(arguments[0], arguments[1:])
	case "dig":
		return pick(arguments[last], arguments[:max(0, last-1)])
	case "required":
		return arguments[last]
	case "default":
		return or(arguments[last], arguments[0])
	case "coalesce":
		return or(arguments...)
	case "empty":
		return not(arguments[0])
	case "ne":
		return not(call{"eq", arguments})
	case "ternary":
		return or(and(arguments[last], arguments[0]), and(not(arguments[last]), arguments[min(1, last)]))
	}
	return call{function, arguments}
}

func pick(t term, keys []term) term {
	for _, key := range keys {
		t = member(t, keyOf(key))
	}
	return t
}

// outline tells apart the arguments that a template is included with.
func outline(t term, depth int) string {
	c, isCall := t.(call)
	if !isCall {
		return fmt.Sprint(t)
	}
	text := c.function
	if depth > 0 {
		for _, argument := range c.arguments {
			text += " " + outline(argument, depth-1)
		}
	}
	return text
}
