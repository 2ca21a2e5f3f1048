package chart

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/template/parse"
)

// volatile lists what gives another result at each render, or between an install and the upgrade that
// helm-operator compares it with. Comparing two renders would miss some, such as today's date.
var volatile = []string{
	"ago", "bcrypt", "encryptAES", "genCAWithKey", "genPrivateKey", "genSelfSignedCertWithKey", "genSignedCertWithKey",
	"getHostByName", "htpasswd", "now", "randAlpha", "randAlphaNum", "randAscii", "randBytes", "randInt", "randNumeric",
	"shuffle", "uuidv4", "Release.IsInstall", "Release.IsUpgrade", "Release.Revision", "Release.Time",
}

var certificateFunctions = []string{"genCA", "genSelfSignedCert", "genSignedCert"}

// refuseVolatile names every use of something that would make the operator upgrade for ever.
func (a *adaptation) refuseVolatile() error {
	var errs []error
	for _, file := range a.templates() {
		text := string(a.files[file])
		trees := map[string]*parse.Tree{}
		parser := parse.New(file)
		parser.Mode = parse.SkipFuncCheck
		if _, err := parser.Parse(text, "", "", trees); err != nil {
			return err
		}
		for _, name := range slices.Sorted(maps.Keys(trees)) {
			visitNames(trees[name].Root, func(name string, at parse.Pos) {
				var remedy string
				switch {
				case slices.Contains(certificateFunctions, name):
					remedy = "Name the call under adapt.certificates"
				case slices.Contains(volatile, name):
					remedy = "Make it stable under adapt.edits"
				default:
					return
				}
				errs = append(errs, fmt.Errorf("%s:%d: %s changes between renders, so the operator would upgrade without end. %s in the config",
					file, 1+strings.Count(text[:at], "\n"), name, remedy))
			})
		}
	}
	return errors.Join(errs...)
}

// visitNames calls visit for each function, and for the last two parts of each field chain.
func visitNames(node parse.Node, visit func(string, parse.Pos)) {
	var children []parse.Node
	chain := func(parts []string) {
		// The empty part gives a lone field its dot, which tells it from a function of the same name.
		parts = append([]string{""}, parts...)
		visit(strings.Join(parts[len(parts)-2:], "."), node.Position())
	}
	branch := func(b parse.BranchNode) { children = []parse.Node{b.Pipe, b.List, b.ElseList} }
	switch n := node.(type) {
	case *parse.IdentifierNode:
		visit(n.Ident, n.Pos)
	case *parse.FieldNode:
		chain(n.Ident)
	case *parse.VariableNode:
		chain(n.Ident)
	case *parse.ChainNode:
		children = []parse.Node{n.Node}
	case *parse.ActionNode:
		children = []parse.Node{n.Pipe}
	case *parse.TemplateNode:
		children = []parse.Node{n.Pipe}
	case *parse.CommandNode:
		children = n.Args
	case *parse.IfNode:
		branch(n.BranchNode)
	case *parse.RangeNode:
		branch(n.BranchNode)
	case *parse.WithNode:
		branch(n.BranchNode)
	case *parse.ListNode:
		if n != nil {
			children = n.Nodes
		}
	case *parse.PipeNode:
		if n == nil {
			return
		}
		for _, command := range n.Cmds {
			children = append(children, command)
		}
	}
	for _, child := range children {
		visitNames(child, visit)
	}
}
