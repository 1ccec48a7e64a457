package operators

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/base/redact"
	"tilopay-mcp/internal/state/database"
)

var validName = regexp.MustCompile(`^[a-z0-9][a-z0-9_.-]{0,39}$`)

// CheckName refuses an operator's or a commerce's name that would be awkward in a client's configuration.
func CheckName(name string) error {
	if redact.HasCardNumber(name) {
		return fault.New(fault.InvalidArguments, "the name %v", redact.ErrCardNumber)
	}
	if !validName.MatchString(name) {
		return fault.New(fault.InvalidArguments, "the name %s must be 1 to 40 lower-case letters, digits, dots, "+
			"dashes or underscores, such as ana or front-desk", lang.Quote(lang.Clip(name, 60)))
	}
	return nil
}

// Change is one operator's addition (no Before), edit, or removal (no After).
type Change struct {
	Name   string  `json:"name"`
	Before *Access `json:"before,omitempty"`
	After  *Access `json:"after,omitempty"`
}

// Begin starts a change: of a new employee in the default commerce, or of an operator as they stand.
func Begin(ctx context.Context, db database.Reader, name string, isNew bool) (Change, error) {
	name = NameFrom(name)
	if !isNew {
		operator, err := Get(ctx, db, name)
		return Change{Name: name, Before: new(operator.Access), After: new(operator.Access)}, err
	}
	commerces, err := Commerces(ctx, db)
	if err != nil {
		return Change{}, err
	}
	if len(commerces) == 0 {
		return Change{}, fault.New(fault.NotConfigured, "link an account with `tilopay-mcp login` first")
	}
	return Change{Name: name, After: new(New(name, commerces[0].Name).Access)}, nil
}

// Summary gives the access that the change leaves, for the audit log.
func (c Change) Summary() string {
	if c.After == nil {
		return "removed"
	}
	a := c.After
	summary := fmt.Sprintf("role=%s enabled=%t scopes=%v commerces=%v denied=%d rate=%d cap_call=(%s) cap_day=(%s)",
		a.Role, a.Enabled, a.Scopes, a.Commerces, len(a.Denied), a.Rate, a.CapCall, a.CapDay)
	if a.Preset != "" {
		summary += " preset=" + string(a.Preset)
	}
	return strings.NewReplacer("[", "(", "]", ")").Replace(summary)
}

// Scopes converts names. Check refuses the unknown ones.
func Scopes(names []string) []Scope {
	scopes := []Scope{}
	for _, name := range names {
		if scope := Scope(strings.ToLower(name)); !slices.Contains(scopes, scope) {
			scopes = append(scopes, scope)
		}
	}
	return scopes
}

// ParseCaps reads caps written as USD=100.
func ParseCaps(texts []string) (money.Totals, error) {
	caps := money.Totals{}
	for _, text := range texts {
		code, limit, _ := strings.Cut(text, "=")
		currency, err := money.ParseCurrency(code)
		if _, repeated := caps[currency]; repeated {
			err = errors.New("repeats a currency")
		}
		if err == nil {
			caps[currency], err = money.Parse(limit)
		}
		if err != nil {
			return nil, fault.New(fault.InvalidArguments,
				"the cap %s %v. Write a cap as USD=1000, with no thousands separator", lang.Quote(text), err)
		}
	}
	return caps, nil
}

// Check refuses a change that actor may not make or that would leave the installation unsound.
func (c Change) Check(ctx context.Context, db database.Reader, actor Operator) error {
	if err := actor.Require(AsAdmin); err != nil {
		return err
	}
	all, err := List(ctx, db)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(all, func(o Operator) bool { return o.Name == c.Name })
	exists := at >= 0
	switch {
	case c.Before == nil && exists:
		return fault.New(fault.InvalidArguments,
			"the operator %s exists already; change it, or choose another name", c.Name)
	case c.Before != nil && !exists:
		return fault.New(fault.NotFound, "there is no operator %s any more", c.Name)
	case c.Before != nil && !reflect.DeepEqual(all[at].Access, *c.Before):
		return fault.New(fault.Stale, "the operator %s has just been changed by someone else; look again", c.Name)
	}
	if err := c.checkReach(actor); err != nil {
		return err
	}
	otherOwner := slices.ContainsFunc(all, func(o Operator) bool { return o.Role == Owner && o.Name != c.Name })
	if c.EndsAnOwner() && !otherOwner {
		return fault.New(fault.Forbidden, "%s is the last owner; make another owner first", c.Name)
	}
	if c.After == nil {
		return nil
	}
	if err := CheckName(c.Name); err != nil {
		return err
	}
	return c.After.check(ctx, db)
}

// checkReach keeps an admin to the operators of their own commerces, and from widening their own access.
func (c Change) checkReach(actor Operator) error {
	if actor.Role == Owner {
		return nil
	}
	for _, access := range []*Access{c.Before, c.After} {
		switch {
		case access == nil:
		case access.Role == Owner:
			return fault.New(fault.Forbidden, "only an owner changes an owner")
		case !subset(access.Commerces, actor.Commerces):
			return fault.New(fault.Forbidden, "this reaches a commerce that the admin %s does not have. "+
				"An owner, or an admin of every commerce of %s, can do it", actor.Name, c.Name)
		}
	}
	if c.Name == actor.Name && c.Widens() {
		return fault.New(fault.Forbidden, "an admin cannot widen their own access; an owner can")
	}
	return nil
}

// Widens reports whether the change allows anything that was not allowed before.
func (c Change) Widens() bool {
	return c.After != nil && (c.Before == nil || c.After.Widens(*c.Before))
}

// EndsAnOwner reports whether the change removes an owner, or gives one another role.
func (c Change) EndsAnOwner() bool {
	wasOwner := c.Before != nil && c.Before.Role == Owner
	return wasOwner && (c.After == nil || c.After.Role != Owner)
}

// maxRate bounds the rows that the rate limit keeps for one operator.
const maxRate = 1_000_000

func (a Access) check(ctx context.Context, db database.Reader) error {
	if !slices.Contains([]Role{Owner, Admin, Employee}, a.Role) {
		return fault.New(fault.InvalidArguments, "the role must be owner, admin or employee")
	}
	if a.Preset != "" && a.Role != Employee {
		return fault.New(fault.InvalidArguments, "a preset is for an employee, not an %s", a.Role)
	}
	if !subset(a.Scopes, Grantable()) {
		return fault.New(fault.InvalidArguments, "scopes must be among read, write, operate and destructive")
	}
	if !a.Holds(Write) && (slices.Contains(a.Scopes, Operate) || slices.Contains(a.Scopes, Destructive)) {
		return fault.New(fault.InvalidArguments, "the scopes operate and destructive need write too; add it")
	}
	if a.Rate < 1 || a.Rate > maxRate {
		return fault.New(fault.InvalidArguments, "the rate must be between 1 and %d calls a minute", maxRate)
	}
	known, err := Commerces(ctx, db)
	if err != nil {
		return err
	}
	for _, name := range a.Commerces {
		switch {
		case slices.Contains(Names(known), name):
		case validName.MatchString(name):
			return fault.New(fault.NotFound, "there is no commerce %s; `tilopay-mcp setup --commerce %s` adds it",
				lang.Quote(name), name)
		default:
			return fault.New(fault.NotFound, "there is no commerce %s", lang.Quote(name))
		}
	}
	return nil
}

// Apply checks the change and makes it. The operator's open approvals end with their old access.
func (c Change) Apply(ctx context.Context, tx *database.Tx, actor Operator) error {
	if err := c.Check(ctx, tx, actor); err != nil {
		return err
	}
	if c.Before != nil {
		err := tx.Exec(ctx, "UPDATE approvals SET state = 'cancelled' WHERE operator = ? AND state = 'open'", c.Name)
		if err != nil {
			return err
		}
	}
	if c.After == nil {
		return tx.Exec(ctx, "DELETE FROM operators WHERE name = ?", c.Name)
	}
	return tx.Exec(ctx,
		"INSERT INTO operators (name, access) VALUES (?, ?) ON CONFLICT DO UPDATE SET access = excluded.access",
		c.Name, database.JSON[Access]{V: *c.After})
}
