package config

import (
	"fmt"
	"path"
	"strings"
)

// Waiver sets aside the findings of one rule: all of them, or only those in a File or about an Object.
type Waiver struct {
	Rule   string `yaml:"rule" doc:"Rule name, as validate --list prints it."`
	Reason string `yaml:"reason" doc:"Why it does not apply."`
	File   string `yaml:"file" doc:"Only in this file or folder: the end of its path, in which * stands for part of a name."`
	Object string `yaml:"object" doc:"Only about this object: KIND/NAME, in which * stands for any text."`
}

func checkWaivers(p *problems, waivers []Waiver) {
	for i, waiver := range waivers {
		key := fmt.Sprintf("waivers[%d]", i)
		p.require(key+".rule", waiver.Rule)
		p.require(key+".reason", waiver.Reason)

		if _, err := path.Match(waiver.File, ""); err != nil {
			p.addf(key+".file", "%q is not a valid pattern", waiver.File)
		}
		if waiver.Object != "" && !strings.Contains(waiver.Object, "/") {
			p.addf(key+".object", "%q must be KIND/NAME, as in Service/metrics", waiver.Object)
		}
	}
}
