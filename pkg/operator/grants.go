package operator

import (
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/openshift"
)

// Grants returns the config's grants. Their labels are those by which uninstall finds them, whoever applied them.
func Grants(cfg *config.Config) openshift.Policy {
	policy := openshift.Policy{Labels: map[string]string{
		"app.kubernetes.io/name":       cfg.Package,
		"app.kubernetes.io/managed-by": "agones-olm",
		"app.kubernetes.io/component":  "openshift",
	}}

	for _, given := range cfg.Install.OpenShift {
		grant := openshift.Grant{
			Name:              cfg.Package + "-" + given.Name,
			RunAsUser:         given.RunAsUser,
			HostPorts:         given.HostPorts,
			Namespaces:        given.Namespaces,
			DefaultNamespaces: texts(cfg.API.Example, given.Namespaces),
		}
		for _, account := range given.Accounts {
			grant.Accounts = append(grant.Accounts, openshift.Account(account))
		}
		policy.Grants = append(policy.Grants, grant)
	}
	return policy
}

func texts(values config.Values, path string) []string {
	value, _ := values.Get(path)
	items, _ := value.([]any)

	var found []string
	for _, item := range items {
		if text, isText := item.(string); isText {
			found = append(found, text)
		}
	}
	return found
}
