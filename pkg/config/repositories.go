package config

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
)

// NoRegistry is what generated files name when the config gives no registry. Its domain can never resolve.
const NoRegistry = "registry.invalid"

// foreignRegistry is another project's. Copies of an earlier built-in config name it, though their owners never chose it.
const foreignRegistry = "quay.io/agones-operator"

// ErrNoRegistry refuses to hand a cluster the names under NoRegistry.
var ErrNoRegistry = errors.New("no registry of yours is named, so a cluster could not pull the operator: " +
	"give --registry, where you have published, or set registry in the config to a namespace that you own")

// Repositories names the three image repositories within a registry's namespace.
type Repositories struct {
	Operator   string `yaml:"operator" doc:"Repository of the operator images. Default: chart.name."`
	Bundle     string `yaml:"bundle" doc:"Repository of the bundle images. Default: package."`
	Catalog    string `yaml:"catalog" doc:"Repository of the catalog images. A catalog that is named here may hold other packages too. Default: package, followed by -catalog."`
	CatalogTag string `yaml:"catalogTag" doc:"The catalog's tag that clusters follow. Default: latest."`
}

// DefaultRepositories returns the names that hold where the config sets none.
func (c *Config) DefaultRepositories() Repositories {
	return Repositories{Operator: c.Chart.Name, Bundle: c.Package, Catalog: c.Package + "-catalog"}
}

// OperatorRepository is where operator images go in registry.
func (c *Config) OperatorRepository(registry string) string {
	return registry + "/" + cmp.Or(c.Repositories.Operator, c.DefaultRepositories().Operator)
}

// BundleRepository is where bundle images go in registry.
func (c *Config) BundleRepository(registry string) string {
	return registry + "/" + cmp.Or(c.Repositories.Bundle, c.DefaultRepositories().Bundle)
}

// CatalogRepository is where catalog images go in registry.
func (c *Config) CatalogRepository(registry string) string {
	return registry + "/" + cmp.Or(c.Repositories.Catalog, c.DefaultRepositories().Catalog)
}

func (c *Config) checkRegistry(p *problems) {
	c.Registry = cmp.Or(c.Registry, NoRegistry)
	normalise(p, "registry", &c.Registry, ParseRegistry)
	if c.Registry == foreignRegistry {
		c.Registry = NoRegistry
	}
}

var repositoryName = regexp.MustCompile(`^[a-z0-9]+(([._]|-+)[a-z0-9]+)*$`)

// catalogTag leaves room for what a permanent tag adds.
var catalogTag = regexp.MustCompile(`^\w[\w.-]{0,99}$`)

// CheckCatalogTag refuses a tag that cannot be the one which clusters follow.
func CheckCatalogTag(tag string) error {
	if !catalogTag.MatchString(tag) {
		return fmt.Errorf("%q is not a tag of up to 100 letters, digits, '_', '.' and '-'", tag)
	}
	return nil
}

func (c *Config) checkRepositories(p *problems) {
	if tag := c.Repositories.CatalogTag; tag != "" {
		if err := CheckCatalogTag(tag); err != nil {
			p.addf("repositories.catalogTag", "%v", err)
		}
	}

	taken := map[string]string{}
	for _, r := range []struct{ key, given, name string }{
		{"repositories.operator", c.Repositories.Operator, c.OperatorRepository("")},
		{"repositories.bundle", c.Repositories.Bundle, c.BundleRepository("")},
		{"repositories.catalog", c.Repositories.Catalog, c.CatalogRepository("")},
	} {
		if r.given != "" && !repositoryName.MatchString(r.given) {
			p.addf(r.key, "%q must be lower-case letters and digits, joined by '-', '_' or '.'", r.given)
		}
		// checkChart reports defaults that are alike.
		if other, isTaken := taken[r.name]; isTaken && c.Repositories != (Repositories{}) {
			p.addf(r.key, "it must differ from %s", other)
		}
		taken[r.name] = r.key
	}
}
