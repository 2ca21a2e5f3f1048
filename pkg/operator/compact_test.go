package operator

import (
	"math/rand/v2"
	"reflect"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/component-helpers/auth/rbac/validation"
)

// The API server's own comparison is the judge.
func TestCompactGrantsNoMoreAndNoLess(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		some := func(least int, words ...string) []string {
			random.Shuffle(len(words), func(i, j int) { words[i], words[j] = words[j], words[i] })
			return words[:least+random.IntN(2)]
		}
		rules := []rbacv1.PolicyRule{{NonResourceURLs: some(1, "/a", "/b"), Verbs: some(1, "get", "post")}}
		for range 1 + random.IntN(6) {
			rules = append(rules, rbacv1.PolicyRule{
				APIGroups: some(1, "", "apps", "batch"), Resources: some(1, "a", "b", "a/status"),
				ResourceNames: some(0, "x", "y"), Verbs: some(1, "get", "list", "delete"),
			})
		}
		got := compact(rules)
		noLess, _ := validation.Covers(got, rules)
		noMore, _ := validation.Covers(rules, got)
		random.Shuffle(len(rules), func(i, j int) { rules[i], rules[j] = rules[j], rules[i] })
		if !noLess || !noMore || !reflect.DeepEqual(got, compact(rules)) {
			t.Fatalf("seed %d: %v became %v", seed, rules, got)
		}
	}
}
