package render

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"text/template/parse"
)

// use is a node of a template that needs one of our calls: a generator, include, tpl, range or template.
type use struct {
	node parse.Node
	// tree is the name of the file, or of the definition, that it lies in.
	tree string
	// item is an expression for the item of the innermost loop, if there is one.
	item string
	// variable takes a function's result, if the function begins its pipeline.
	variable string
	// isArgument says that a function is named among another's arguments, and so has none of its own.
	isArgument bool
}

// usesIn returns them in the order of the text.
func usesIn(file, text string) (uses []use, parses bool) {
	trees := map[string]*parse.Tree{}
	parser := parse.New(file)
	parser.Mode = parse.SkipFuncCheck
	if _, err := parser.Parse(text, "", "", trees); err != nil {
		return nil, false
	}

	for name, tree := range trees {
		walk(tree.Root, use{tree: name}, func(u use) {
			// A file that calls a template cannot loop by that alone.
			if _, isTemplate := u.node.(*parse.TemplateNode); !isTemplate || name != file {
				uses = append(uses, u)
			}
		})
	}
	slices.SortStableFunc(uses, func(a, b use) int { return cmp.Compare(a.node.Position(), b.node.Position()) })
	return uses, true
}

// walk calls found for each use in or under node. at describes the node's surroundings.
func walk(node parse.Node, at use, found func(use)) {
	at.node = node
	switch n := node.(type) {
	case *parse.ListNode:
		if n != nil {
			for _, child := range n.Nodes {
				walk(child, at, found)
			}
		}
	case *parse.ActionNode:
		walk(n.Pipe, at, found)
	case *parse.ChainNode:
		at.isArgument = true
		walk(n.Node, at, found)
	case *parse.PipeNode:
		walkPipeline(n, at, found)
	case *parse.IdentifierNode:
		if isGenerator(n.Ident) {
			found(at)
		}
	case *parse.TemplateNode:
		if n.Pipe != nil {
			found(at)
			walk(n.Pipe, at, found)
		}
	case *parse.IfNode:
		walkBranch(n.BranchNode, at, at, found)
	case *parse.WithNode:
		walkBranch(n.BranchNode, at, at, found)
	case *parse.RangeNode:
		found(at)
		walkBranch(n.BranchNode, at, use{tree: at.tree, item: itemOf(n)}, found)
	}
}

func walkBranch(branch parse.BranchNode, outside, inside use, found func(use)) {
	walk(branch.Pipe, outside, found)
	walk(branch.List, inside, found)
	walk(branch.ElseList, outside, found)
}

func walkPipeline(pipeline *parse.PipeNode, at use, found func(use)) {
	for i, command := range pipeline.Cmds {
		for j, argument := range command.Args {
			at.node, at.isArgument, at.variable = argument, j > 0, ""
			if i == 0 && j == 0 && len(pipeline.Decl) > 0 {
				at.variable = pipeline.Decl[0].Ident[0]
			}

			function, _ := argument.(*parse.IdentifierNode)
			runsTemplate := function != nil && (function.Ident == "include" || function.Ident == "tpl")
			if runsTemplate && j == 0 && len(command.Args) > 1 {
				found(at)
			}
			walk(argument, at, found)
		}
	}
}

// itemOf lists a loop's variables, or else its dot.
func itemOf(loop *parse.RangeNode) string {
	var variables []string
	for _, declared := range loop.Pipe.Decl {
		variables = append(variables, declared.Ident[0])
	}
	return cmp.Or(strings.Join(variables, " "), ".")
}

// textSize is about how many bytes of the template a list spans.
func textSize(list *parse.ListNode) int {
	if len(list.Nodes) == 0 {
		return 0
	}
	last := list.Nodes[len(list.Nodes)-1]
	return int(last.Position()-list.Nodes[0].Position()) + len(last.String())
}

// The parse tree does not record where a node ends. These two find that in text that has been parsed, so the end is there.

func endOfOperand(text string, at int) int {
	at = len(text) - len(strings.TrimLeft(text[at:], " \t\r\n"))
	for depth := 0; ; at = afterToken(text, at) {
		switch c := text[at]; {
		case depth == 0 && strings.IndexByte(" \t\r\n|)}", c) >= 0:
			return at
		case c == '(':
			depth++
		case c == ')':
			depth--
		}
	}
}

func endOfAction(text string, at int) int {
	for !strings.HasPrefix(text[at:], "}}") {
		at = afterToken(text, at)
	}
	return len(strings.TrimRight(strings.TrimSuffix(text[:at], "-"), " \t\r\n"))
}

// afterToken steps over a quoted string, or else over one byte.
func afterToken(text string, at int) int {
	quoted, _ := strconv.QuotedPrefix(text[at:])
	return at + max(1, len(quoted))
}
