package chartvalues

import (
	"maps"
	"slices"
	"text/template/parse"
)

// reader follows values through templates. It takes every branch, and every loop once.
type reader struct {
	known   *Known
	defined map[string][]definition
	// called is the set of the definitions that have been read, and calling lists those that are being read.
	called  map[string]bool
	calling []string
	// handedOn are the contexts that go to templates whose name or text is computed.
	handedOn []*collection
	steps    int
}

type definition struct {
	tree  *parse.Tree
	owner *collection
}

// scope is a template's "." and its variables.
type scope struct {
	dot       value
	variables map[string]value
}

func newReader(known *Known) *reader {
	return &reader{known: known, defined: map[string][]definition{}, called: map[string]bool{}}
}

// step gives up on a chart whose calls multiply without end.
func (r *reader) step() bool {
	const mostSteps = 1_000_000
	r.steps++
	if r.steps > mostSteps {
		r.known.root.useWhole()
	}
	return !r.known.root.isFree
}

func (r *reader) readChart(parts []part, overlay string) {
	var files []definition
	for _, p := range parts {
		for _, file := range p.chart.Templates {
			files = append(files, r.parse(string(file.Data), p.context))
		}
	}
	// The overlay's patches get the context as .root.
	r.parse(overlay, &collection{fields: map[string]value{"Values": {r.known.root}, "root": {parts[0].context}}})

	for _, file := range files {
		r.readTree(file.tree, value{file.owner})
	}

	// What no file calls may be called by the operator, by a computed name, or from a value.
	uncalled := slices.DeleteFunc(slices.Sorted(maps.Keys(r.defined)), func(name string) bool { return r.called[name] })
	for _, name := range uncalled {
		for _, d := range r.defined[name] {
			for _, context := range append(slices.Clone(r.handedOn), d.owner) {
				r.readTree(d.tree, context.asGuess())
			}
		}
	}
}

// parse notes a file's definitions, and returns the rest of it.
func (r *reader) parse(text string, owner *collection) definition {
	const ownName = "\x00"
	trees := map[string]*parse.Tree{}
	parser := parse.New(ownName)
	parser.Mode = parse.SkipFuncCheck
	if _, err := parser.Parse(text, "", "", trees); err != nil {
		r.known.root.useWhole() // the render says what is wrong
	}

	for name, tree := range trees {
		if name != ownName {
			r.defined[name] = append(r.defined[name], definition{tree, owner})
		}
	}
	return definition{parser, owner}
}

func (r *reader) readTree(tree *parse.Tree, dot value) {
	r.readList(tree.Root, scope{dot: dot, variables: map[string]value{"$": dot}})
}

func (r *reader) readList(list *parse.ListNode, s scope) {
	if list == nil {
		return
	}

	s.variables = maps.Clone(s.variables)
	for _, node := range list.Nodes {
		if !r.step() {
			return
		}
		switch n := node.(type) {
		case *parse.ActionNode:
			if result := r.pipeline(n.Pipe, s); len(n.Pipe.Decl) == 0 {
				result.useWhole()
			}
		case *parse.TemplateNode:
			r.call(n.Name, r.pipeline(n.Pipe, s))
		case *parse.IfNode:
			r.readBranch(&n.BranchNode, s)
		case *parse.WithNode:
			r.readBranch(&n.BranchNode, s)
		case *parse.RangeNode:
			r.readBranch(&n.BranchNode, s)
		}
	}
}

func (r *reader) readBranch(branch *parse.BranchNode, s scope) {
	s.variables = maps.Clone(s.variables)
	result := r.pipeline(branch.Pipe, s)
	r.readList(branch.ElseList, s)

	switch branch.NodeType {
	case parse.NodeWith:
		s.dot = result
	case parse.NodeRange:
		s.dot = result.members()
		var item value
		for i, variable := range branch.Pipe.Decl {
			if i == len(branch.Pipe.Decl)-1 {
				item = s.dot
			}
			s.variables[variable.Ident[0]] = item
		}
	}
	r.readList(branch.List, s)
}

func (r *reader) call(name string, dot value) {
	if r.defined[name] == nil || slices.Contains(r.calling, name) {
		r.handOn(dot)
		return
	}

	r.called[name] = true
	r.calling = append(r.calling, name)
	for _, d := range r.defined[name] {
		r.readTree(d.tree, dot)
	}
	r.calling = r.calling[:len(r.calling)-1]
}

// handOn is for the "." of a template that we cannot follow. Charts pass their context to tpl all the time, so that
// alone frees no value.
func (r *reader) handOn(dot value) {
	for _, s := range dot {
		c, isCollection := s.(*collection)
		switch {
		case !r.step():
		case !isCollection:
			s.useWhole()
		case c.isSettled:
		case !c.isContext:
			r.handOn(c.members())
		case !slices.Contains(r.handedOn, c):
			r.handedOn = append(r.handedOn, c)
		}
	}
}
