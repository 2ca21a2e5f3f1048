package release_test

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/test/fixture"
)

func object(apiVersion, kind, rest string) string {
	return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata:\n  name: extra\n%s\n", apiVersion, kind, rest)
}

func configMap(value string) string { return object("v1", "ConfigMap", "data:\n  a: "+value) }

func incompressible(size int) string {
	var out []byte
	for sum := sha256.Sum256(nil); len(out) < size; sum = sha256.Sum256(sum[:]) {
		out = append(out, sum[:]...)
	}
	return string(out)
}

// Each case is the next upstream release. It must stop, with the place named, while the one before is published.
func TestUnsafeChartStopsItsRelease(t *testing.T) {
	const extra, rbac = "templates/extra.yaml", "rbac.authorization.k8s.io/v1"
	last := fixture.Sample(t, "1.2.0")
	next := last.As("1.3.0")
	role := func(rule string) fixture.Chart {
		return next.With(extra, object(rbac, "ClusterRole", "rules:\n- "+rule))
	}
	for name, c := range map[string]struct {
		chart fixture.Chart
		want  string
	}{
		"counts itself": {
			next.With(extra, configMap(`{{ (lookup "v1" "ConfigMap" "" "").items | len | quote }}`)),
			"renders-stable charts/sample/sample-1.3.0.tgz/templates/extra.yaml",
		},
		"moved call":      {next.With("templates/tls.yaml", strings.ReplaceAll(string(next.Files["templates/tls.yaml"]), "$serving", "$leaf")), "templates/tls.yaml: adapt.certificates no longer applies"},
		"packaged key":    {next.With("files/ca.key", "secret"), "files/ca.key is a packaged private key"},
		"globbed key":     {next.With(extra, configMap(`{{ (.Files.Glob "certs/*").AsSecrets | quote }}`)), "reads dropped files"},
		"broken subchart": {next.With("charts/redis/Chart.yaml", "name: redis"), "subcharts"},
		"new hook": {
			next.With(extra, object("v1", "ConfigMap", "  annotations:\n    helm.sh/hook: post-upgrade")),
			"hooks-known charts/sample/sample-1.3.0.tgz/templates/extra.yaml:0 ConfigMap extra is a post-upgrade hook",
		},
		"optional kind": {
			next.With(extra, "{{- if .Values.brandNew }}\n"+object("networking.k8s.io/v1", "Ingress", "{{- end }}")),
			`profiles-complete charts/sample/sample-1.3.0.tgz/templates/extra.yaml:3 no profile renders "kind: Ingress"`,
		},
		"optional image": {next.Edited(t, "values.yaml", "  server:", "  voice: {name: lobby-voice}\n  server:"), "no profile renders the image image.voice"},
		"wildcard":       {role(`{apiGroups: ["*"], resources: [pods], verbs: [get]}`), "rbac-narrow charts/sample/sample-1.3.0.tgz/templates/extra.yaml"},
		"writes CRDs":    {role(`{apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [patch]}`), "a right to write CRDs"},
		"binds admin": {
			next.With(extra, object(rbac, "ClusterRoleBinding", "roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}")),
			"rbac-covers-chart charts/sample/sample-1.3.0.tgz/templates/extra.yaml",
		},
		"drops a kind":  {next.With("templates/budget.yaml", ""), "must remove the PodDisruptionBudget of templates/budget.yaml"},
		"stray CRD":     {next.With(extra, object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "")), "objects-apart charts/sample/sample-1.3.0.tgz/templates/extra.yaml"},
		"bundle's name": {next.Edited(t, "templates/metrics.yaml", "lobby-metrics", "sample-operator-metrics"), "Service sample-operator-metrics is in the bundle too"},
		"large files":   {next.With("dashboards/big.json", incompressible(800<<10)), "the largest files are dashboards/big.json"},
		"new selector":  {next.Edited(t, "templates/server.yaml", "matchLabels: {", "matchLabels: {tier: a, "), "selectors-fixed charts/sample/sample-1.3.0.tgz/templates/server.yaml"},
		"unlisted CRD": {
			next.With("templates/crds/room.yaml", strings.NewReplacer("lobbies", "rooms", "Lobby", "Room", "singular: lobby", "singular: room").Replace(string(next.Files["templates/crds/lobby.yaml"]))),
			"olm-crds-have-resources",
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.options.Repo = fixture.Repository(t, last, c.chart)
			s := w.try(t.Context(), "")
			if got := strings.ReplaceAll(complaints(s), w.dir+"/", ""); len(s.Failed) != 1 || !strings.Contains(got, c.want) {
				t.Errorf("want one failure with %q; got:\n%s", c.want, got)
			}
			equal(t, "published", publishedIn(s), "1.2.0")
			equal(t, "tag", w.tags()["sample:v1.3.0"], "")
		})
	}
}

func TestNewGeneratedValuesNeedNoConfig(t *testing.T) {
	w := newWorld(t)
	const drawn = `"{{ randAlphaNum 8 }} {{ now | date "2006" }} {{ .Release.IsInstall }} {{ index .Release "Revision" }} {{ (genCA "x" 1).Cert | b64enc }}"`
	w.options.Repo = fixture.Repository(t, fixture.Sample(t, "1.2.0").With("templates/extra.yaml", configMap(drawn)))
	equal(t, "published", publishedIn(w.release("")), "1.2.0")
}

func TestNewKindAndImageAreCovered(t *testing.T) {
	w := newWorld(t)
	w.options.Repo = fixture.Repository(t, fixture.Sample(t, "1.2.0").With("templates/extra.yaml", object("apps/v1", "DaemonSet",
		"spec:\n  template:\n    spec:\n      containers:\n      - name: busybox\n        image: busybox\n        args: [--helper=registry.example.com/a/helper:2]")))
	w.release("")
	csv := fixture.ReadFile(t, filepath.Join(w.dir, strings.Replace(sampleCSV, "1.1.0", "1.2.0", 1)))
	for _, text := range []string{"- daemonsets\n", "- image: docker.io/library/busybox:latest\n", "- image: registry.example.com/a/helper:2\n"} {
		if !strings.Contains(csv, text) {
			t.Errorf("the CSV lacks %q", text)
		}
	}
}

func TestRefusedCRDChangeWarns(t *testing.T) {
	w := newWorld(t)
	last := fixture.Sample(t, "1.2.0")
	w.options.Repo = fixture.Repository(t, last, last.As("1.3.0").Edited(t, "templates/crds/_fields.tpl", "region: {type: string}", "region: {type: string, maxLength: 8}"))
	w.options.Strict = true
	w.refuse("", "crd-upgrade", "from sample-operator.v1.2.0", "OLM v1 refuses it", "v1.spec.region: max")
	w.extra = "waivers: [{rule: crd-upgrade, reason: No region has a longer name.}]"
	equal(t, "published", publishedIn(w.release("")), "1.3.0")
}
