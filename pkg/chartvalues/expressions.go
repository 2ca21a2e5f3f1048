package chartvalues

import (
	"slices"
	"strconv"
	"text/template/parse"
)

// operand is an argument of a function.
type operand struct {
	value
	// node is nil for what comes through a pipe.
	node parse.Node
}

func (r *reader) pipeline(pipe *parse.PipeNode, s scope) value {
	if pipe == nil {
		return nil
	}

	var result value
	for i, command := range pipe.Cmds {
		var operands []operand
		for _, node := range command.Args[1:] {
			operands = append(operands, operand{r.expression(node, s), node})
		}
		if i > 0 {
			operands = append(operands, operand{value: result})
		}

		if function, isFunction := command.Args[0].(*parse.IdentifierNode); isFunction {
			result = r.apply(function.Ident, operands)
		} else {
			anyOf(operands).useWhole() // a method's
			result = r.expression(command.Args[0], s)
		}
	}

	for _, variable := range pipe.Decl {
		if name := variable.Ident[0]; pipe.IsAssign && name != "$_" {
			result.useWhole() // a loop may carry it to lines that have been read already
		} else {
			s.variables[name] = result
		}
	}
	return result
}

func (r *reader) expression(node parse.Node, s scope) value {
	switch n := node.(type) {
	case *parse.DotNode:
		return s.dot
	case *parse.FieldNode:
		return s.dot.fields(n.Ident)
	case *parse.VariableNode:
		return s.variables[n.Ident[0]].fields(n.Ident[1:])
	case *parse.ChainNode:
		return r.expression(n.Node, s).fields(n.Field)
	case *parse.PipeNode:
		return r.pipeline(n, s)
	case *parse.StringNode:
		r.known.mentioned.addText(n.Text)
	}
	return nil
}

func (v value) fields(keys []string) value {
	for _, key := range keys {
		v = v.field(key)
	}
	return v
}

// apply gives a function's result. One that is not listed here uses its operands whole.
func (r *reader) apply(function string, operands []operand) value {
	if len(operands) == 0 {
		return nil
	}
	first, rest, last := operands[0], operands[1:], operands[len(operands)-1]

	switch function {
	case "not", "empty", "len", "kindIs", "kindOf", "typeIs", "typeOf":
	case "default", "or", "and", "coalesce", "ternary", "required", "deepCopy", "mustDeepCopy", "omit", "unset":
		return anyOf(operands)
	case "index", "get":
		return first.indexed(rest)
	case "hasKey":
		first.indexed(rest)
	case "dig":
		keys := max(0, len(operands)-2)
		return union(last.indexed(operands[:keys]), operands[keys].value)
	case "first", "last":
		return first.members()
	case "list", "tuple":
		return value{listOf(operands)}
	case "dict":
		return value{dictOf(operands)}
	case "set":
		last.useWhole()
		return first.value
	case "merge", "mergeOverwrite", "mustMerge", "mustMergeOverwrite":
		if !first.isFresh() {
			anyOf(rest).useWhole() // they can now be read under the first one's name
		}
		return anyOf(operands)
	case "include":
		name, _ := first.text()
		r.call(name, anyOf(rest))
	case "tpl":
		r.known.usesTpl = true
		r.handOn(anyOf(rest))
	default:
		anyOf(operands).useWhole()
	}
	return nil
}

func anyOf(operands []operand) value {
	var all value
	for _, o := range operands {
		all = union(all, o.value)
	}
	return all
}

func (o operand) text() (text string, isLiteral bool) {
	switch literal := o.node.(type) {
	case *parse.StringNode:
		return literal.Text, true
	case *parse.NumberNode:
		return literal.Text, true
	}
	return "", false
}

// isFresh reports whether the operand is a dict that nothing else refers to.
func (o operand) isFresh() bool {
	node := o.node
	if pipe, isPipe := node.(*parse.PipeNode); isPipe {
		node = pipe.Cmds[len(pipe.Cmds)-1].Args[0]
	}
	function, isFunction := node.(*parse.IdentifierNode)
	return isFunction && slices.Contains([]string{"dict", "deepCopy", "mustDeepCopy"}, function.Ident)
}

func (v value) indexed(keys []operand) value {
	for _, key := range keys {
		if text, isLiteral := key.text(); isLiteral {
			v = v.field(text)
		} else {
			v = v.members()
		}
	}
	return v
}

func listOf(operands []operand) *collection {
	list := &collection{fields: map[string]value{}}
	for i, item := range operands {
		list.fields[strconv.Itoa(i)] = item.value
	}
	return list
}

func dictOf(operands []operand) *collection {
	dict := &collection{fields: map[string]value{}}
	for pair := range slices.Chunk(operands, 2) {
		if key, isLiteral := pair[0].text(); isLiteral {
			dict.fields[key] = anyOf(pair[1:])
		} else {
			dict.items = union(dict.items, anyOf(pair[1:]))
		}
	}
	return dict
}
