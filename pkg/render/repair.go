package render

import (
	"encoding/json"
	"maps"
	"strings"
)

// repairedFrom returns a state with what it has lost, or what cannot be right, taken from a copy. A certificate that
// fits its key stays, since the copy may be the older of the two.
func (s State) repairedFrom(backup State) State {
	repaired := State{}
	maps.Copy(repaired, s)

	for key, text := range backup {
		_, isHeld := s[key]
		isRecord := key == rotationsKey || strings.HasSuffix(key, recordSuffix) || strings.HasPrefix(key, lookupPrefix)
		isUnreadable := isRecord && !json.Valid([]byte(s[key]))
		if !isHeld || isUnreadable {
			repaired[key] = text
		}
	}

	for key := range backup {
		name, isCertificate := strings.CutSuffix(key, crtSuffix)
		if !isCertificate {
			continue
		}
		held, good := s.certificate(name), backup.certificate(name)
		isOtherPair := held.Cert != good.Cert && held.Key != "" && held.isSound()
		if !isOtherPair {
			repaired.putCertificate(name, good, backup[name+inputsSuffix])
		}
	}
	return repaired
}

// repairedFrom returns what can be saved of a damaged pair, with the help of the one in use.
func (p KeyPair) repairedFrom(live KeyPair) KeyPair {
	// A CA in use may have an older one beside it.
	for block := range blocksIn(live.Cert) {
		if fitting := (KeyPair{Cert: block, Key: p.Key}); p.Key != "" && fitting.isSound() {
			return fitting
		}
		if block == p.Cert && live.Key == "" {
			return KeyPair{Cert: block}
		}
	}
	return live
}
