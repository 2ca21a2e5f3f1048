package render

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"sigs.k8s.io/yaml"
)

const (
	crtSuffix = ".crt"
	keySuffix = ".key"
)

// certificates decides which certificates of a render are kept, and which are issued.
type certificates struct {
	*renderer

	// held has the named certificates so far, and inUse the names and keys that the current pass has asked for.
	held  State
	inUse map[string]string
	// issued numbers the certificates that this render has made, in order.
	issued map[string]int
	// mustSign holds the CAs that were adopted without their key, and are now asked to sign.
	mustSign map[string]bool
	// checksums are those that the current pass has read, by their certificates' names.
	checksums map[string]string
	// live has what the overlay has found in the cluster, once it has been asked.
	live map[string]liveCertificate
}

// liveCertificate is in base64.
type liveCertificate struct {
	Crt string `json:"crt"`
	Key string `json:"key"`
}

func newCertificates(r *renderer) *certificates {
	c := &certificates{
		renderer: r,
		held:     State{}, inUse: map[string]string{}, issued: map[string]int{}, mustSign: map[string]bool{}, checksums: map[string]string{},
	}
	for _, named := range r.Settings.Certificates {
		c.held.putCertificate(named.Name, r.in.State.certificate(named.Name), r.in.State[named.Name+inputsSuffix])
	}
	return c
}

func (s State) certificate(key string) KeyPair {
	return KeyPair{Cert: s[key+crtSuffix], Key: s[key+keySuffix]}
}

func (s State) putCertificate(key string, pair KeyPair, inputs string) {
	s[key+crtSuffix], s[key+keySuffix], s[key+inputsSuffix] = pair.Cert, pair.Key, inputs
}

// NamedCertificates returns the part of a state that holds the certificates which the settings name.
func (s State) NamedCertificates() State {
	named := State{}
	for key := range s {
		if name, isCertificate := strings.CutSuffix(key, crtSuffix); isCertificate && !strings.HasPrefix(key, generatedPrefix) {
			named.putCertificate(name, s.certificate(name), s[name+inputsSuffix])
		}
	}
	return named
}

// unnamed gives a certificate that the settings do not name. Its CA is among its arguments, so a new CA changes those.
func (c *certificates) unnamed(kept State, key string, made call) (KeyPair, error) {
	inputs := digestOf([]any{made.function, made.args, c.rotations.Text})[:16]
	pair := kept.certificate(key)

	var err error
	switch {
	case pair.Key == "" || !pair.isSound() || kept[key+inputsSuffix] != inputs:
		pair, err = c.issue(key, made)
	case c.isDue(key, pair):
		pair, err = c.issue(key, withKey(made, pair.Key))
	}

	kept.putCertificate(key, pair, inputs)
	c.inUse[key] = pair.Cert
	return pair, err
}

// named gives a certificate that the settings name. One that is not kept is adopted from the cluster, if it is there.
func (c *certificates) named(name, function string, args ...any) (KeyPair, error) {
	made := call{function, args}
	var issuer KeyPair
	if function == "genSignedCert" && len(args) > 0 {
		issuer, args = asKeyPair(args[len(args)-1]), args[:len(args)-1]
	}
	inputs := digestOf([]any{function, args, issuer.Name, c.rotations.Text})[:16]

	pair, err := c.current(name, inputs)
	if err != nil {
		return KeyPair{}, err
	}
	lacksKey := pair.Key == "" && (function != "genCA" || c.mustSign[name])
	hasOtherIssuer := issuer.Name != "" && (c.issued[issuer.Name] > c.issued[name] || !pair.isSignedBy(issuer))
	isMissing := pair.Cert == "" || lacksKey || hasOtherIssuer
	issuerLacksKey := issuer.Name != "" && issuer.Key == ""

	switch {
	case !isMissing && !c.isDue(name, pair):
	case issuerLacksKey:
		c.mustSign[issuer.Name] = true // the next pass makes a new CA, and then this certificate
	case isMissing:
		pair, err = c.issue(name, made)
	default:
		pair, err = c.issue(name, withKey(made, pair.Key))
	}

	c.held.putCertificate(name, pair, inputs)
	c.inUse[name] = pair.Cert
	pair = c.rotations.served(name, pair, c.in.Now)
	pair.Name = name
	return pair, err
}

// current gives an empty pair if there is none, or if it was made by another call.
func (c *certificates) current(name, inputs string) (KeyPair, error) {
	pair, madeFrom := c.held.certificate(name), c.held[name+inputsSuffix]
	isKept := pair != KeyPair{}
	if !pair.isSound() {
		live, err := c.inCluster(name)
		if err != nil {
			return KeyPair{}, err
		}
		pair = pair.repairedFrom(live)
	}

	if isKept && madeFrom != inputs {
		named := slices.IndexFunc(c.Settings.Certificates, func(each Certificate) bool { return each.Name == name })
		c.rotations.retire(c.Settings.Certificates[named], pair, c.in.Now)
		return KeyPair{}, nil
	}
	return pair, nil
}

// inCluster gives an empty pair unless the overlay finds one that is fit to be adopted.
func (c *certificates) inCluster(name string) (KeyPair, error) {
	if c.live == nil {
		text, err := c.callOverlay(liveTemplate, c.top, nil)
		if err != nil {
			return KeyPair{}, err
		}
		c.live = map[string]liveCertificate{}
		if strings.TrimSpace(text) != "" && yaml.Unmarshal([]byte(text), &c.live) != nil {
			return KeyPair{}, errors.New("overlay.liveCertificates must give YAML of the form NAME: {crt: TEXT, key: TEXT}")
		}
	}

	pair := KeyPair{Cert: decode64(c.live[name].Crt), Key: decode64(c.live[name].Key)}
	if !pair.isSound() || c.Settings.withoutPackaged(pair.Cert) != pair.Cert {
		return KeyPair{}, nil
	}
	return pair, nil
}

func (c *certificates) issue(key string, made call) (KeyPair, error) {
	c.issued[key] = 1 + slices.Max(append(slices.Collect(maps.Values(c.issued)), 0))
	return c.in.Generator.KeyPair(made.function, made.args)
}

// withKey makes a call a renewal. That keeps the key, so whoever holds a copy of the old certificate goes on working.
func withKey(made call, key string) call {
	if key == "" || strings.HasSuffix(made.function, "WithKey") {
		return made
	}
	return call{made.function + "WithKey", append(slices.Clone(made.args), key)}
}

// checksum stands where a template read the revision.
func (c *certificates) checksum(names ...string) string {
	sum := c.checksumOf(names)
	if _, isRead := c.checksums[strings.Join(names, ",")]; !isRead {
		c.checksums[strings.Join(names, ",")] = sum
	}
	return sum
}

func (c *certificates) checksumOf(names []string) string {
	var encoded []string
	for _, name := range names {
		encoded = append(encoded, encode64(c.rotations.served(name, c.held.certificate(name), c.in.Now).Cert))
	}
	return digest(strings.Join(encoded, ","))[:16]
}

// endPass keeps the named certificates that the pass has used. It reports whether the pass stands as it is.
func (c *certificates) endPass() (holds bool) {
	holds = true
	for _, named := range c.Settings.Certificates {
		pair := c.held.certificate(named.Name)
		if _, isUsed := c.inUse[named.Name]; !isUsed {
			c.held.putCertificate(named.Name, KeyPair{}, "")
			continue
		}
		c.state.putCertificate(named.Name, pair, c.held[named.Name+inputsSuffix])
		if c.mustSign[named.Name] && pair.Key == "" {
			holds = false
		}
	}

	for names, read := range c.checksums {
		holds = holds && read == c.checksumOf(strings.Split(names, ","))
	}
	clear(c.checksums)
	return holds
}

func (c *certificates) isDue(key string, pair KeyPair) bool {
	dueAt, _ := lifeOf(pair.Cert)
	return c.issued[key] == 0 && !dueAt.IsZero() && !c.in.Now.Before(dueAt)
}

// nextDue returns when the next certificate is to be renewed.
func (c *certificates) nextDue() (renewAt time.Time) {
	for _, pem := range c.inUse {
		if dueAt, _ := lifeOf(pem); dueAt.After(c.in.Now) {
			renewAt = earlier(renewAt, dueAt)
		}
	}
	return renewAt
}

// firstEnd passes over the certificates that a chart generates and then does not use.
func (c *certificates) firstEnd(files map[string]string) (expiry time.Time) {
	for _, pem := range c.inUse {
		if _, end := lifeOf(pem); !end.IsZero() && isWritten(pem, files) {
			expiry = earlier(expiry, end)
		}
	}
	return expiry
}

// lifeOf returns when the last tenth of a certificate's life begins, and when that ends.
func lifeOf(pem string) (dueAt, end time.Time) {
	leaf := KeyPair{Cert: pem}.leaf()
	if leaf == nil {
		return time.Time{}, time.Time{}
	}

	end = leaf.NotAfter
	life := end.Sub(leaf.NotBefore)
	if life < time.Hour {
		return time.Time{}, end // its successor would be due at once, and pods would roll without end
	}
	return end.Add(-life / 10), end
}

// earlier takes zero for never.
func earlier(a, b time.Time) time.Time {
	bIsSooner := !b.IsZero() && b.Before(a)
	if a.IsZero() || bIsSooner {
		return b
	}
	return a
}
