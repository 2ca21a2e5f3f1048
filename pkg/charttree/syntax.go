package charttree

import (
	"maps"
	"slices"
	"strings"
	"text/template/parse"
)

// Parse returns a template's own tree, which has the file's name, and one for each template that it defines.
func Parse(file, text string) ([]*parse.Tree, error) {
	byName := map[string]*parse.Tree{}
	parser := parse.New(file)
	parser.Mode = parse.SkipFuncCheck
	if _, err := parser.Parse(text, "", "", byName); err != nil {
		return nil, err
	}

	var trees []*parse.Tree
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		trees = append(trees, byName[name])
	}
	return trees, nil
}

// Line returns the number of the line that holds a position.
func Line(text string, at parse.Pos) int { return 1 + strings.Count(text[:at], "\n") }

// Walk calls visit for each node, with the nodes around it, outermost first. visit must not keep that list.
func Walk(root parse.Node, visit func(node parse.Node, around []parse.Node)) {
	const usualDepth = 32
	walk(root, make([]parse.Node, 0, usualDepth), visit)
}

func walk(node parse.Node, around []parse.Node, visit func(parse.Node, []parse.Node)) {
	visit(node, around)
	around = append(around, node)

	switch n := node.(type) {
	case *parse.ListNode:
		for _, child := range n.Nodes {
			walk(child, around, visit)
		}
	case *parse.PipeNode:
		for _, command := range n.Cmds {
			walk(command, around, visit)
		}
	case *parse.CommandNode:
		for _, argument := range n.Args {
			walk(argument, around, visit)
		}
	case *parse.ChainNode:
		walk(n.Node, around, visit)
	case *parse.ActionNode:
		walk(n.Pipe, around, visit)
	case *parse.TemplateNode:
		if n.Pipe != nil {
			walk(n.Pipe, around, visit)
		}
	case *parse.IfNode:
		walkBranch(n.BranchNode, around, visit)
	case *parse.RangeNode:
		walkBranch(n.BranchNode, around, visit)
	case *parse.WithNode:
		walkBranch(n.BranchNode, around, visit)
	}
}

func walkBranch(branch parse.BranchNode, around []parse.Node, visit func(parse.Node, []parse.Node)) {
	walk(branch.Pipe, around, visit)
	walk(branch.List, around, visit)
	if branch.ElseList != nil {
		walk(branch.ElseList, around, visit)
	}
}
