package storefront

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"strings"
	"time"

	"tilopay-mcp/tools"
	"tilopay-mcp/tools/merchant/shop"
)

// lookupTime bounds all the lookups of one check.
const lookupTime = 10 * time.Second

type domainReport struct {
	Store     string     `json:"store"`
	Domain    string     `json:"domain"`
	DNS       string     `json:"dns"`
	Advice    string     `json:"advice"`
	Expected  *dnsRecord `json:"expected,omitempty"`
	CNAME     string     `json:"found_cname,omitempty"`
	Addresses []string   `json:"found_addresses,omitempty"`
}

func domainStatus(ctx context.Context, env *tools.Env, args storeDomainStatusArgs) (domainReport, error) {
	s, err := shop.Get(ctx, env, args.Store)
	if err != nil {
		return domainReport{}, err
	}
	if s.Domain == "" {
		return domainReport{}, noDomain(s)
	}
	ctx, cancel := context.WithTimeout(ctx, lookupTime)
	defer cancel()
	report := domainReport{Store: s.ID, Domain: s.Domain, Expected: recordFor(s)}
	correct, err := report.look(ctx, env.DNS, s.Target)
	switch {
	case correct:
		report.DNS = "correct"
		report.Advice = "The domain leads to the host. Whether the site has been uploaded there was not checked."
	case err != nil:
		report.DNS = "cannot_tell"
		report.Advice = "The lookup failed (" + err.Error() + "). Check the connection and try again."
	case report.CNAME == "" && len(report.Addresses) == 0:
		report.DNS = "missing"
		report.Advice = "The domain has no record yet. A new one can take some hours to be seen everywhere."
	default:
		report.DNS = "wrong"
		report.Advice = "The domain leads somewhere else. Replace its record with the expected one, " +
			"unless it goes through a proxy such as Cloudflare's, which hides the host."
	}
	return report, nil
}

// look fills in what the domain leads to, and reports whether that is the target. An ALIAS shows
// no name, and a resolver may give only the last of a chain of names, so addresses count as well.
func (r *domainReport) look(ctx context.Context, dns tools.Resolver, target string) (bool, error) {
	// The final dot keeps the machine's search domains out of it.
	name, nameErr := dns.LookupCNAME(ctx, r.Domain+".")
	name = strings.ToLower(strings.TrimSuffix(name, "."))
	if name != r.Domain {
		r.CNAME = name
	}
	var addressErr, targetErr error
	r.Addresses, addressErr = dns.LookupHost(ctx, r.Domain+".")
	if r.CNAME == target {
		return true, nil
	}
	wanted := []string{target}
	if _, err := netip.ParseAddr(target); err != nil && len(r.Addresses) > 0 {
		wanted, targetErr = dns.LookupHost(ctx, target+".")
	}
	shared := slices.ContainsFunc(r.Addresses, func(address string) bool { return slices.Contains(wanted, address) })
	for _, err := range []error{nameErr, addressErr, targetErr} {
		if failure, ok := errors.AsType[*net.DNSError](err); err != nil && (!ok || !failure.IsNotFound) {
			return shared, err
		}
	}
	return shared, nil
}
