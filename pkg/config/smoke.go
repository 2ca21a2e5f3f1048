package config

import "fmt"

// Test adds to what "agones-olm test" does with every chart.
type Test struct {
	Smoke []SmokeStep `yaml:"smoke" doc:"Objects to create in turn, where pods really run, to show that the chart works."`
}

// SmokeStep creates one object, and says what must become of it.
type SmokeStep struct {
	Create Values `yaml:"create" doc:"The object. Without a namespace, it goes to default."`
	Until  Values `yaml:"until" doc:"Fields that it must come to have. An object that the server does not store is created again until the answer has them."`
	Stays  Values `yaml:"stays" doc:"Fields that it must have after the last step, and still after a restart or an upgrade."`
}

func (t *Test) check(p *problems) {
	for i, step := range t.Smoke {
		for _, key := range []string{"apiVersion", "kind"} {
			text, _ := step.Create[key].(string)
			p.require(fmt.Sprintf("test.smoke[%d].create.%s", i, key), text)
		}
	}
}
