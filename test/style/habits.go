package main

import (
	"go/ast"
	"go/token"
	"slices"
)

const (
	hiddenAssignment = "this header assigns to an outer variable: do that on a line of its own"
	unnamedCondition = "this condition mixes && with ||: give it, or a part of it, a name"
)

type finding struct {
	at     token.Pos
	advice string
}

func checkFile(file *ast.File) []finding {
	var findings []finding
	for node := range ast.Preorder(file) {
		if statement := headerOf(node); assignsToOuter(statement) {
			findings = append(findings, finding{statement.Pos(), hiddenAssignment})
		}

		for _, condition := range conditionsOf(node) {
			if uses(condition, token.LAND) && uses(condition, token.LOR) {
				findings = append(findings, finding{condition.Pos(), unnamedCondition})
			}
		}
	}
	return findings
}

// headerOf returns the statement before the semicolon of an if or a switch, or nil.
func headerOf(node ast.Node) ast.Stmt {
	switch node := node.(type) {
	case *ast.IfStmt:
		return node.Init
	case *ast.SwitchStmt:
		return node.Init
	}
	return nil
}

// assignsToOuter needs no types: a header has a scope of its own, so := there always declares, and nothing else does.
func assignsToOuter(statement ast.Stmt) bool {
	switch statement := statement.(type) {
	case *ast.IncDecStmt:
		return true
	case *ast.AssignStmt:
		return statement.Tok != token.DEFINE && slices.ContainsFunc(statement.Lhs, isNotBlank)
	}
	return false
}

func isNotBlank(target ast.Expr) bool {
	name, isName := target.(*ast.Ident)
	return !isName || name.Name != "_"
}

// conditionsOf returns the expressions that a node branches on. One that is assigned or returned has a name:
// the variable's, or the function's.
func conditionsOf(node ast.Node) []ast.Expr {
	switch node := node.(type) {
	case *ast.IfStmt:
		return []ast.Expr{node.Cond}
	case *ast.ForStmt:
		return []ast.Expr{node.Cond}
	case *ast.CaseClause:
		return node.List
	}
	return nil
}

// uses looks for an operator through parentheses and negations, but not into the arguments of a call.
func uses(condition ast.Expr, operator token.Token) bool {
	switch condition := ast.Unparen(condition).(type) {
	case *ast.UnaryExpr:
		return uses(condition.X, operator)
	case *ast.BinaryExpr:
		return condition.Op == operator || uses(condition.X, operator) || uses(condition.Y, operator)
	}
	return false
}
