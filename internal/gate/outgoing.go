package gate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"tilopay-mcp/internal/base/addr"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/shell"
	"tilopay-mcp/tools"
)

// mostMobiles is how many mobile numbers that no record here explains a text can hold: the merchant's own, say.
// Customers whom only Tilopay knows cannot be told from those, so more are taken for a list of them.
const mostMobiles = 3

// mostPhones bounds the numbers of any kind, since each is looked up in the commerce's records.
const mostPhones = 20

// checkOutgoing refuses text for customers that holds an address which is not the merchant's or the reader's own.
// It reads the arguments, which may be stored and sent later, and each message as it will leave.
func (w *write) checkOutgoing(ctx context.Context, d *draft) error {
	var leaving []tools.Message
	for _, step := range d.Steps {
		if message := step.Message(); message.Text != "" {
			leaving = append(leaving, message)
		}
	}
	var reader []string
	if len(leaving) == 1 { // The arguments need not name a reader whom the handler has looked up.
		reader = leaving[0].Reader
	}
	screen := screen{w.caller, w.env()}
	for _, message := range slices.Concat(w.tool.OutgoingText(w.args, reader), leaving) {
		if err := screen.checkHosts(ctx, message); err != nil {
			return err
		}
		if err := screen.checkEmails(ctx, message); err != nil {
			return err
		}
		if err := screen.checkPhones(ctx, message); err != nil {
			return err
		}
	}
	return nil
}

// screen reads outgoing text for one caller.
type screen struct {
	*caller
	records *tools.Env
}

func (s screen) checkHosts(ctx context.Context, message tools.Message) error {
	for word := range strings.FieldsSeq(message.Text) {
		hosts := addr.FindHosts(word)
		if len(hosts) == 0 {
			continue
		}
		own, err := s.ownsLink(ctx, strings.Trim(word, `.,;:!?¡¿()<>"'«»“”`))
		if err != nil {
			return err
		}
		if own {
			continue
		}
		for _, host := range hosts {
			if err := s.checkHost(message, host); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s screen) checkHost(message tools.Message, host string) error {
	quoted := lang.Quote(lang.Clip(host, 80))
	// Every merchant's links are on Tilopay's hosts, so allowed_hosts cannot vouch for one.
	if tools.CheckLinkURL("https://"+host) == nil {
		return fault.New(fault.Forbidden, "%s holds a link on %s that is not known to be this business's, "+
			"so it could pay someone else. Leave it out", message.Source, quoted)
	}
	if s.allows(host) {
		return nil
	}
	return fault.New(fault.Forbidden, "customers will read %s, so it may hold no web address but the business's own. "+
		"Leave it out, or put a space after the full stop if it is no address: %s %v",
		message.Source, quoted, tools.HostNotAllowed(host, s.settings))
}

func (s screen) allows(host string) bool {
	bare := strings.TrimPrefix(host, "www.")
	return slices.Contains(s.settings.AllowedHosts, bare) || slices.Contains(s.settings.AllowedHosts, "www."+bare)
}

func (s screen) ownsLink(ctx context.Context, url string) (bool, error) {
	for _, set := range s.gate.Registry.Sets {
		if set.OwnsLink == nil {
			continue
		}
		if own, err := set.OwnsLink(ctx, s.records, url); own || err != nil {
			return own, err
		}
	}
	return false, nil
}

func (s screen) checkEmails(ctx context.Context, message tools.Message) error {
	for _, email := range addr.FindEmails(message.Text) {
		_, domain, _ := strings.Cut(email, "@")
		if s.allows(domain) {
			continue
		}
		whose, err := s.whose(ctx, message, email)
		if err != nil {
			return err
		}
		// Subscribers and payers are known only to Tilopay, so an unknown email may be a customer's too.
		if whose != merchantOrReader {
			what := "an email, " + lang.Quote(lang.Clip(email, 80)) + ", that is not the reader's"
			return s.othersDetail(message, what, email)
		}
	}
	return nil
}

func (s screen) checkPhones(ctx context.Context, message tools.Message) error {
	phones := addr.FindPhones(message.Text, s.settings.Country)
	if len(phones) > mostPhones {
		return s.othersDetail(message, "a list of phone numbers")
	}
	var mobiles []string
	for _, phone := range phones {
		whose, err := s.whose(ctx, message, phone.E164)
		switch {
		case err != nil:
			return err
		case whose == anotherCustomer:
			return s.othersDetail(message, "another customer's phone, "+phone.E164, phone.E164)
		case whose == nobodyKnown && phone.Mobile:
			mobiles = append(mobiles, phone.E164)
		}
	}
	if len(mobiles) > mostMobiles {
		return s.othersDetail(message, "a list of phone numbers", mobiles...)
	}
	return nil
}

// othersDetail refuses a message. Its remedy adds the given emails and phones to the business's own.
func (s screen) othersDetail(message tools.Message, what string, details ...string) error {
	refusal := fault.New(fault.Forbidden, "%s holds %s, and no customer may be shown another's details. Leave it out",
		message.Source, what)
	if len(details) > 0 {
		contacts := strings.Join(slices.Concat(s.settings.BusinessContacts, details), ",")
		refusal.Message += fmt.Sprintf(". If it is the business's own, the owner can run "+
			"`tilopay-mcp config set business_contacts %s`", shell.Word(contacts))
	}
	return refusal
}

// holder says whose an email or a phone is.
type holder int

const (
	nobodyKnown holder = iota
	merchantOrReader
	anotherCustomer
)

func (s screen) whose(ctx context.Context, message tools.Message, detail string) (holder, error) {
	isReaders := func(text string) bool {
		same := func(known string) bool { return lang.Fold(known) == lang.Fold(text) }
		return text != "" && slices.ContainsFunc(message.Reader, same)
	}
	if isReaders(detail) || slices.Contains(s.settings.BusinessContacts, detail) {
		return merchantOrReader, nil
	}
	courier, err := s.courier(ctx)
	if err != nil {
		return nobodyKnown, err
	}
	if strings.EqualFold(detail, courier.OwnerEmail) || detail == courier.OwnerPhone {
		return merchantOrReader, nil
	}
	customers, err := s.customersWith(ctx, detail)
	if err != nil || len(customers) == 0 {
		return nobodyKnown, err
	}
	// Every record must be the reader's, since the agent can add one that pairs the reader with anyone's phone.
	for _, customer := range customers {
		if !isReaders(customer.Email) && !isReaders(customer.Phone) && !isReaders(customer.Name) {
			return anotherCustomer, nil
		}
	}
	return merchantOrReader, nil
}

func (s screen) customersWith(ctx context.Context, detail string) (all []tools.Customer, _ error) {
	for _, set := range s.gate.Registry.Sets {
		if set.CustomersWith == nil {
			continue
		}
		customers, err := set.CustomersWith(ctx, s.records, detail)
		if err != nil {
			return nil, err
		}
		all = append(all, customers...)
	}
	return all, nil
}
