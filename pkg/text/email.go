package text

import (
	"slices"
	"strings"
)

// reservedDomains are those that RFC 2606 keeps for examples and tests.
var reservedDomains = []string{"example.com", "example.org", "example.net", "example", "invalid", "test", "localhost"}

// PlaceholderEmail reports whether an address lies in a domain that can never receive mail.
func PlaceholderEmail(email string) bool {
	address := strings.ToLower(strings.TrimSpace(email))
	_, domain, _ := strings.Cut(address, "@")

	return slices.ContainsFunc(reservedDomains, func(reserved string) bool {
		return domain == reserved || strings.HasSuffix(domain, "."+reserved)
	})
}
