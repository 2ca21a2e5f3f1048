package cli_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/test/fixture"
)

// Each half of a password is looked for by itself, since a parser may cut it at the character between them.
var passwordHalf = regexp.MustCompile(`(?i)hunter|sesame`)

func expectNoPassword(t *testing.T, what string, o outcome) {
	t.Helper()
	if passwordHalf.MatchString(o.stdout + o.stderr) {
		t.Errorf("%s printed the password:\n%s%s", what, o.stdout, o.stderr)
	}
}

// expectNoStoredPassword passes over config/, which the user wrote.
func expectNoStoredPassword(t *testing.T, dir string) {
	t.Helper()
	err := filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case name == filepath.Join(dir, "config"):
			return fs.SkipDir
		case passwordHalf.MatchString(name):
			t.Errorf("the password is in the name %s", name)
		case entry.Type().IsRegular() && passwordHalf.MatchString(fixture.ReadFile(t, name)):
			t.Errorf("the password is in %s", name)
		}
		return nil
	})
	fixture.Must(t, err)
}

var (
	flagWithValue = regexp.MustCompile(`(?m)^ +(?:-\w, )?(--[a-z-]+) \S`)
	subcommand    = regexp.MustCompile(`(?m)^  ([a-z][a-z-]+) +[A-Z]`)
)

// commandsAndFlags reads the help, so that a new command or flag is tested without being listed here.
func commandsAndFlags(t *testing.T, command string, into map[string][]string) {
	help := execute(t, strings.Fields(command+" --help")...).stdout
	for _, match := range flagWithValue.FindAllStringSubmatch(help, -1) {
		into[command] = append(into[command], match[1])
	}

	_, list, _ := strings.Cut(help, "Commands:\n")
	for _, match := range subcommand.FindAllStringSubmatch(list, -1) {
		if match[1] != "help" && match[1] != "completion" {
			commandsAndFlags(t, command+" "+match[1], into)
		}
	}
}

func TestNoArgumentShowsItsPassword(t *testing.T) {
	commands := map[string][]string{}
	commandsAndFlags(t, "", commands)
	if len(commands) < 15 || len(commands[" install"]) < 30 {
		t.Fatalf("the help gave only %v", commands)
	}

	host := fixture.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusForbidden)
	}))
	dir := t.TempDir()
	t.Chdir(dir)
	t.Setenv("KUBECONFIG", os.DevNull)
	// With this config, whatever the project folder, every command ends early and on loopback.
	configFile := filepath.Join(dir, "config", "mine.yaml")
	fixture.WriteFile(t, configFile, fmt.Sprintf("extends: sample\nregistry: %s/org\nchart: {repository: 'http://%[1]s'}", host))

	for _, login := range []string{"http://me:hunter2@", "http://me:Hunter/#, \"sesame@", "me:hunter2@", "http://hunter2@"} {
		address := login + host + "/org/repo:v1"
		for command, flags := range commands {
			lines := [][]string{{address}, {address, address}, {"--unknown=" + address}, {"-Z" + address}}
			for _, flag := range flags {
				isName := strings.Contains(" --as --as-group --as-uid --user --context --cluster --authorized-member --token ", " "+flag+" ")
				if !isName || strings.Contains(login, "//") {
					lines = append(lines, []string{flag, address}, []string{flag + "=" + address})
				}
			}

			for _, line := range lines {
				args := slices.Concat(strings.Fields(command), []string{"--config", configFile}, line)
				expectNoPassword(t, fmt.Sprint(args), execute(t, args...))
			}
		}
	}
	expectNoStoredPassword(t, dir)
}

func TestNoConfigKeyShowsItsPassword(t *testing.T) {
	const address = "'https://me:hunter/sesame@127.0.0.1:1/org/repo'"
	for _, setting := range []string{
		"package: %s", "registry: %s", "formatVersion: %s", "%s: 1", "chart: {repository: %s}", "chart: {versions: %s}",
		"chart: {repository: 'me:hunter2@127.0.0.1:1/charts'} # %s", "registry: me:hunter2@shared.localhost/org # %s",
		"operator: {baseImage: %s}", "adapt: {overlay: %s}", "csv: {icon: %s}", "csv: {repository: %s}",
		"csv: {links: [{name: Source, url: %s}]}", "csv: {annotations: {support: %s}}", "catalog: {rebuilds: [%s]}",
	} {
		dir := t.TempDir()
		fixture.WriteFile(t, dir+"/config/mine.yaml", "extends: sample\n"+fmt.Sprintf(setting, address))
		for _, command := range []string{"vendor", "generate"} {
			o := execute(t, "-C", dir, "--config", "mine", command, "-o", "json")
			o.expect(t, 1, "", "mine.yaml")
			expectNoPassword(t, setting, o)
		}
		expectNoStoredPassword(t, dir)
	}
}

func TestAPasswordReachesOnlyWhatItIsFor(t *testing.T) {
	complaining := fixture.Sample(t, "1.1.0").With("templates/x.yaml", `{{ fail (print "cannot use " .Values.database) }}`)
	files := http.FileServer(http.Dir(fixture.Repository(t, fixture.Sample(t, "1.0.0"), complaining)))
	host := fixture.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if _, password, _ := request.BasicAuth(); password != "hunter/sesame" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		files.ServeHTTP(w, request)
	}))
	dir := t.TempDir()
	fixture.WriteFile(t, dir+"/config/mine.yaml", "extends: sample\nadapt: {defaults: {database: 'postgres://me:hunter2@db/games'}}")
	mine := func(args ...string) outcome {
		return execute(t, append([]string{"-C", dir, "--config", "mine"}, args...)...)
	}

	vendored := mine("vendor", "--repo", "http://me:hunter%2Fsesame@"+host)
	vendored.expect(t, 0, "2 vendored", host)
	expectNoPassword(t, "vendor", vendored)
	mine("vendor", "--repo", "http://me:hunter/sesame@"+host).expect(t, 2, "", "percent-encode")

	generated := mine("generate", "-o", "json")
	generated.expect(t, 1, "cannot use postgres://xxxxx@db/games", "cannot use postgres://xxxxx@db/games")
	expectNoPassword(t, "generate", generated)
	if !json.Valid([]byte(generated.stdout)) {
		t.Errorf("the report is not JSON:\n%s", generated.stdout)
	}
	expectNoStoredPassword(t, dir)

	const proxy = "http://me:hunter2@proxy.example.com"
	mine("export", "bundle-yaml", "--version", "1.0.0", "--env", "HTTPS_PROXY="+proxy).expect(t, 0, "value: "+proxy, "")
}
