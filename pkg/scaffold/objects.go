package scaffold

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/chart"
	"github.com/agones-operator/agones-olm/pkg/charttree"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/operator"
	"github.com/agones-operator/agones-olm/pkg/scaffold/branch"
)

func isDeleteHook(o chart.Object) bool { return strings.Contains(o.Hook, "delete") }

// findHooks accepts every hook, and looks for the value with which "uninstall" can turn off those of a deletion.
func (s *scaffolder) findHooks() error {
	for _, o := range s.objects {
		hook := config.Hook{Template: o.Template, Event: o.Hook}
		if o.Hook != "" && !slices.Contains(s.cfg.Adapt.Hooks, hook) {
			s.cfg.Adapt.Hooks = append(s.cfg.Adapt.Hooks, hook)
		}
	}
	if !slices.ContainsFunc(s.objects, isDeleteHook) {
		return nil
	}

	s.cfg.Install.DeleteHook = s.deleteHookSwitch()
	if i := slices.IndexFunc(s.example.Objects, isDeleteHook); i >= 0 {
		s.note("Deleting the resource runs the hook in %s, as with Helm. Read what it removes.", charttree.FileOf(s.example.Objects[i].Template))
	}
	if s.cfg.Install.DeleteHook == "" {
		s.note(`No one value turns the delete hooks off. While one is on, "uninstall" stops: delete the resource yourself first.`)
	}
	return nil
}

var aboutDeletion = regexp.MustCompile(`(?i)hook|delet|clean|uninstall|remov|purge`)

func (s *scaffolder) deleteHookSwitch() string {
	profiles := append([]config.Profile{s.profileOf("", branch.Change{})}, s.cfg.Profiles...)
	for _, flag := range pathsIn(s.defaults) {
		value, _ := s.defaults.Get(flag)
		if _, isFlag := value.(bool); !isFlag || !aboutDeletion.MatchString(strings.ReplaceAll(strings.ToLower(flag), "webhook", "")) {
			continue
		}

		stillRuns := slices.ContainsFunc(profiles, func(profile config.Profile) bool {
			profile.Values = profile.Values.With(flag, false)
			analysis, err := s.probe.Install(profile)
			return err != nil || slices.ContainsFunc(analysis.Objects, isDeleteHook)
		})
		if !stillRuns {
			return flag
		}
	}
	return ""
}

// harmlessRoles are those that every extension of the API server binds.
var harmlessRoles = []string{"system:auth-delegator", "extension-apiserver-authentication-reader"}

func (s *scaffolder) findRoles() error {
	roles := map[string]bool{}
	for _, o := range s.objects {
		_, needsBind := operator.Bind(o, s.objects)
		isOwn := needsBind && slices.ContainsFunc(s.objects, func(role chart.Object) bool { return role.Aggregates && role.Name == o.RoleRef.Name })
		if !needsBind || isOwn {
			continue
		}

		roles[o.RoleRef.Name] = true
		if !slices.Contains(harmlessRoles, o.RoleRef.Name) {
			s.note("The chart binds the %s %s, so whoever can edit the resource can gain its rights.", o.RoleRef.Kind, o.RoleRef.Name)
		}
	}
	s.cfg.Operator.BindableRoles = slices.Sorted(maps.Keys(roles))
	return nil
}

var imageKey = regexp.MustCompile(`(^i|I)mage$`)

// findImages lists the values that give an image which some profile runs.
func (s *scaffolder) findImages() error {
	var running []string
	for _, o := range s.objects {
		for _, image := range o.Images {
			running = append(running, path.Base(imageref.Repository(image)))
		}
	}

	for _, at := range imagePaths(s.defaults, "", false) {
		value, _ := s.defaults.Get(at)
		if !slices.Contains(running, charttree.ImageName(value)) {
			s.note("No profile runs the image of %s, so relatedImages lacks it, and mirrors will not hold it.", at)
			continue
		}
		s.cfg.Images.Paths = append(s.cfg.Images.Paths, at)
	}
	return nil
}

// imagePaths finds values named image, and those in a mapping named image or images.
func imagePaths(values map[string]any, prefix string, holdsImages bool) []string {
	var paths []string
	for _, key := range slices.Sorted(maps.Keys(values)) {
		inner, isMap := values[key].(map[string]any)
		isAmongImages := holdsImages && isMap
		isNamedSo := imageKey.MatchString(key) || isAmongImages
		switch {
		case strings.Contains(key, "."):
		case isNamedSo && charttree.ImageName(values[key]) != "":
			paths = append(paths, prefix+key)
		case isMap:
			paths = append(paths, imagePaths(inner, prefix+key+".", key == "image" || key == "images")...)
		}
	}
	return paths
}
