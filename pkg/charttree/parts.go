package charttree

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"sigs.k8s.io/yaml"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/fileset"
)

// Part is the chart itself, or one use of a subchart. A subchart with two aliases is two parts with one Dir.
type Part struct {
	Metadata *helmchart.Metadata
	// Dir is empty for the chart itself, and otherwise ends in a slash.
	Dir string
	// Scope is the names or aliases that lead to it, which are also the path of its values.
	Scope []string
	// Switches are the paths of the values that turn it on, and the parts above it.
	Switches []string
}

// IsLibrary reports whether the part only defines templates for others.
func (p Part) IsLibrary() bool { return p.Metadata.Type == "library" }

// Prefix is what stands for Dir in Helm's names of the part's templates.
func (p Part) Prefix() string {
	var prefix strings.Builder
	for _, name := range p.Scope {
		prefix.WriteString("charts/" + name + "/")
	}
	return prefix.String()
}

// Templates returns the paths of the part's own templates, in order.
func (p Part) Templates(files fileset.Set) []string {
	return slices.DeleteFunc(files.Names(), func(file string) bool { return !strings.HasPrefix(file, p.Dir+templatesDir) })
}

// Parts lists an unpacked chart and its subcharts, each before those below it.
func Parts(files fileset.Set) ([]Part, error) {
	metadata, err := readMetadata(files, "")
	if err != nil {
		return nil, err
	}
	return withSubcharts(files, Part{Metadata: metadata})
}

func withSubcharts(files fileset.Set, parent Part) ([]Part, error) {
	children, err := childrenOf(files, parent)
	if err != nil {
		return nil, err
	}

	parts := []Part{parent}
	for _, child := range children {
		below, err := withSubcharts(files, child)
		if err != nil {
			return nil, err
		}
		parts = append(parts, below...)
		if len(parts) > maxSubcharts {
			return nil, fmt.Errorf("the chart reaches the limit of %d subcharts", maxSubcharts)
		}
	}
	return parts, nil
}

// childrenOf follows Helm: a folder that no dependency names is a subchart too, and always on.
func childrenOf(files fileset.Set, parent Part) ([]Part, error) {
	var children []Part
	for _, dir := range subchartDirs(files, parent.Dir) {
		metadata, err := readMetadata(files, dir)
		if err != nil {
			return nil, fmt.Errorf("reading the subcharts: %w", err)
		}

		uses := slices.DeleteFunc(slices.Clone(parent.Metadata.Dependencies), func(d *helmchart.Dependency) bool {
			return d.Name != metadata.Name || !chartutil.IsCompatibleRange(d.Version, metadata.Version)
		})
		if len(uses) == 0 {
			uses = append(uses, unlistedUse(parent, metadata.Name))
		}
		for _, use := range uses {
			children = append(children, parent.child(dir, metadata, use))
		}
	}

	for _, d := range parent.Metadata.Dependencies {
		if !slices.ContainsFunc(children, func(child Part) bool { return child.Metadata.Name == d.Name }) {
			return nil, fmt.Errorf(`%sChart.yaml needs the subchart %s, which is not in %[1]scharts/: package the chart after "helm dependency update"`, parent.Dir, d.Name)
		}
	}
	return children, nil
}

// unlistedUse is for a subchart that no dependency matches. Helm still applies the condition of one with its name.
func unlistedUse(parent Part, name string) *helmchart.Dependency {
	for _, d := range parent.Metadata.Dependencies {
		if d.Name == name && d.Alias == "" {
			return d
		}
	}
	return &helmchart.Dependency{Name: name}
}

func (p Part) child(dir string, metadata *helmchart.Metadata, use *helmchart.Dependency) Part {
	name := use.Name
	if use.Alias != "" {
		name = use.Alias
	}

	switches := slices.Clone(p.Switches)
	if condition, _, _ := strings.Cut(use.Condition, ","); strings.TrimSpace(condition) != "" {
		switches = append(switches, strings.Join(append(slices.Clone(p.Scope), strings.TrimSpace(condition)), "."))
	} else if len(use.Tags) > 0 {
		switches = append(switches, "tags."+use.Tags[0])
	}
	return Part{Metadata: metadata, Dir: dir, Scope: append(slices.Clone(p.Scope), name), Switches: switches}
}

func subchartDirs(files fileset.Set, parent string) []string {
	dirs := map[string]bool{}
	for file := range files.Sub(parent + "charts") {
		if entry, _, inFolder := strings.Cut(file, "/"); inFolder && !isIgnored(entry) {
			dirs[path.Join(parent, "charts", entry)+"/"] = true
		}
	}
	return slices.Sorted(maps.Keys(dirs))
}

func readMetadata(files fileset.Set, dir string) (*helmchart.Metadata, error) {
	if err := checkValuesSize(files[dir+"values.yaml"]); err != nil {
		return nil, fmt.Errorf("%svalues.yaml: %w", dir, err)
	}

	metadata := &helmchart.Metadata{APIVersion: helmchart.APIVersionV1}
	for _, file := range []string{dir + "Chart.yaml", dir + "requirements.yaml"} {
		if err := yaml.Unmarshal(files[file], metadata); err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
	}
	if err := metadata.Validate(); err != nil {
		return nil, fmt.Errorf("%sChart.yaml: %w", dir, err)
	}
	return metadata, nil
}

// Defaults returns the default values of all parts in one tree, whether or not each is on.
func Defaults(files fileset.Set, parts []Part) (config.Values, error) {
	all := config.Values{}
	for _, part := range slices.Backward(parts) {
		var own config.Values
		if err := yaml.Unmarshal(files[part.Dir+"values.yaml"], &own); err != nil {
			return nil, fmt.Errorf("%svalues.yaml: %w", part.Dir, err)
		}
		for _, name := range slices.Backward(part.Scope) {
			own = config.Values{name: own}
		}
		all = all.Merged(own)
	}
	return all, nil
}
