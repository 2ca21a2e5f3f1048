package branch

import (
	"slices"
	"strings"
	"text/template/parse"

	"github.com/agones-operator/agones-olm/pkg/charttree"
)

// walker runs through templates with terms in the place of values, and takes both sides of every branch.
type walker struct {
	*Analysis
	defined  map[string]definition
	included map[string]*inclusion
	depth    int
}

// inclusion is one template with one argument.
type inclusion struct {
	visits int
	output term
}

// frame is where a walk stands.
type frame struct {
	definition
	dot term
	// variables is shared by a definition's branches, since they may assign to what is declared around them.
	variables  map[string]term
	conditions []term
	// outer is how many of the conditions are the caller's.
	outer int
}

func (f frame) under(condition term) frame {
	f.conditions = append(slices.Clone(f.conditions), condition)
	return f
}

func (f frame) template() string { return charttree.NameOf(f.file) }

// walkDefinition returns what the template writes.
func (w *walker) walkDefinition(d definition, dot term, conditions []term) term {
	if d.tree == nil {
		return nil
	}
	return w.walkList(d.tree.Root, frame{d, dot, map[string]term{"$": dot}, conditions, len(conditions)})
}

// include stops where helpers call each other so often that more visits would only repeat the earlier ones.
func (w *walker) include(name string, dot term, f frame) term {
	const deepest, mostVisits = 8, 3

	key := name + " " + outline(dot, 2)
	known := w.included[key]
	if known == nil {
		known = &inclusion{}
		w.included[key] = known
	}
	if known.visits < mostVisits && w.depth < deepest {
		known.visits++
		w.depth++
		known.output = w.walkDefinition(w.defined[name], dot, f.conditions)
		w.depth--
	}
	return known.output
}

func (w *walker) walkList(list *parse.ListNode, f frame) term {
	var pieces []term
	if list != nil {
		for _, node := range list.Nodes {
			pieces = append(pieces, w.walkNode(node, f)...)
		}
	}
	return or(pieces...)
}

// walkNode returns the pieces that a node may write.
func (w *walker) walkNode(node parse.Node, f frame) []term {
	switch n := node.(type) {
	case *parse.TextNode:
		return w.walkText(n, f)
	case *parse.ActionNode:
		if result := w.pipeline(n.Pipe, f); len(n.Pipe.Decl) == 0 {
			return []term{result}
		}
	case *parse.TemplateNode:
		return []term{w.include(n.Name, w.pipeline(n.Pipe, f), f)}
	case *parse.IfNode:
		return w.walkBranch(n.BranchNode, w.pipeline(n.Pipe, f), f.dot, f)
	case *parse.WithNode:
		subject := w.pipeline(n.Pipe, f)
		return w.walkBranch(n.BranchNode, subject, subject, f)
	case *parse.RangeNode:
		subject := w.pipeline(n.Pipe, f)
		item := member(subject, anyKey)
		for _, variable := range n.Pipe.Decl {
			f.variables[variable.Ident[0]] = item
		}
		if len(n.Pipe.Decl) == 2 {
			f.variables[n.Pipe.Decl[0].Ident[0]] = nil
		}
		return w.walkBranch(n.BranchNode, subject, item, f)
	}
	return nil
}

func (w *walker) walkText(n *parse.TextNode, f frame) []term {
	text := string(n.Text)
	if strings.TrimSpace(text) == "" {
		return nil
	}

	first := charttree.Line(f.text, n.Pos)
	w.Blocks = append(w.Blocks, Block{
		Template: f.template(), FirstLine: first, LastLine: first + strings.Count(strings.TrimRight(text, " \n"), "\n"),
		Text: text, conditions: f.conditions,
	})
	return []term{constant{strings.TrimSpace(text)}}
}

func (w *walker) walkBranch(branch parse.BranchNode, condition, dot term, f frame) []term {
	inside := f.under(condition)
	inside.dot = dot
	return []term{
		and(condition, w.walkList(branch.List, inside)),
		and(not(condition), w.walkList(branch.ElseList, f.under(not(condition)))),
	}
}

func (w *walker) pipeline(pipe *parse.PipeNode, f frame) term {
	if pipe == nil {
		return nil
	}

	var piped []term
	for _, command := range pipe.Cmds {
		piped = []term{w.command(command, piped, f)}
	}
	result := piped[0]

	for _, variable := range pipe.Decl {
		name := variable.Ident[0]
		if own := f.conditions[f.outer:]; pipe.IsAssign && len(own) > 0 {
			// The variable has the new value only if the branch is taken.
			f.variables[name] = or(and(append(slices.Clone(own), result)...), f.variables[name])
		} else {
			f.variables[name] = result
		}
	}
	return result
}

func (w *walker) command(command *parse.CommandNode, piped []term, f frame) term {
	var arguments []term
	for _, node := range command.Args[1:] {
		arguments = append(arguments, w.operand(node, f))
	}
	arguments = append(arguments, piped...)

	function, isFunction := command.Args[0].(*parse.IdentifierNode)
	if !isFunction {
		first := w.operand(command.Args[0], f)
		if isCapability(first, "APIVersions") && len(arguments) == 1 {
			return call{"has", []term{arguments[0], first}}
		}
		return first
	}

	line := func() int { return charttree.Line(f.text, command.Pos) }
	switch name := function.Ident; {
	case name == "include" && len(arguments) == 2:
		return w.include(keyOf(arguments[0]), arguments[1], f)
	case name == "fail":
		w.guards = append(w.guards, guard{f.template(), line(), f.conditions, nil})
	case name == "required" && len(arguments) == 2:
		w.guards = append(w.guards, guard{f.template(), line(), f.conditions, arguments[1:]})
	case name == "eq" || name == "ne":
		w.noteComparison(arguments)
	}
	return w.noteRead(apply(function.Ident, arguments), f)
}

func (w *walker) operand(node parse.Node, f frame) term {
	switch n := node.(type) {
	case *parse.DotNode:
		return f.dot
	case *parse.FieldNode:
		return w.noteRead(field(f.dot, n.Ident...), f)
	case *parse.VariableNode:
		return w.noteRead(field(f.variables[n.Ident[0]], n.Ident[1:]...), f)
	case *parse.ChainNode:
		return w.noteRead(field(w.operand(n.Node, f), n.Field...), f)
	case *parse.PipeNode:
		return w.pipeline(n, f)
	case *parse.StringNode:
		return constant{n.Text}
	case *parse.BoolNode:
		return constant{n.True}
	case *parse.NumberNode:
		return constant{int(n.Int64)}
	}
	return nil
}

func (w *walker) noteRead(t term, f frame) term {
	if path, isValue := valuePath(t); isValue {
		w.read[f.template()] = append(w.read[f.template()], path)
	}
	return t
}

func (w *walker) noteComparison(arguments []term) {
	subject, constants := splitComparison(arguments)
	if path, isValue := valuePath(subject); isValue {
		key := strings.Join(path, ".")
		w.compared[key] = append(w.compared[key], constants...)
	}
}

// splitComparison tells what is compared from the constants that it is compared with.
func splitComparison(arguments []term) (subject term, constants []any) {
	for _, argument := range arguments {
		if c, isConstant := argument.(constant); isConstant {
			constants = append(constants, c.value)
		} else {
			subject = argument
		}
	}
	return subject, constants
}
