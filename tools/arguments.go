package tools

import (
	"bytes"
	"encoding/json"

	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/jsontree"
	"tilopay-mcp/internal/state/settings"
)

// Arguments are a call's arguments, checked and normalised. This one value is digested, previewed and sent.
type Arguments struct {
	// Own holds the tool's own arguments, in catalog order.
	Own json.RawMessage
	// Public is Own without its secrets.
	Public *jsontree.Node
	Control
}

// Control holds the arguments that the gate reads.
type Control struct {
	PeriodArgs
	Refresh        bool   `json:"refresh"`
	Limit          int    `json:"limit"`
	Cursor         string `json:"cursor"`
	IdempotencyKey string `json:"idempotency_key"`
	AllowDuplicate bool   `json:"allow_duplicate"`
	Confirm        bool   `json:"confirm"`
	Fingerprint    string `json:"fingerprint"`
	Token          string `json:"confirmation_token"`
	Code           string `json:"confirmation_code"`
}

// Decode checks raw arguments against the tool's parameters, and reports all problems together.
func (t *Tool) Decode(raw []byte, rules settings.Settings) (Arguments, error) {
	return t.decode(raw, &decoder{rules: rules, lacks: t.Lacks})
}

// DecodeAsTyped is Decode in the normal form of the first release, under whose digests its idempotency keys are
// stored: a phone stays as it was typed, and a blank stays where it erased a field.
func (t *Tool) DecodeAsTyped(raw []byte, rules settings.Settings) (Arguments, error) {
	return t.decode(raw, &decoder{rules: rules, asTyped: true})
}

func (t *Tool) decode(raw []byte, d *decoder) (Arguments, error) {
	raw = bytes.TrimSpace(raw)
	if len(raw) == 0 || string(raw) == "null" {
		raw = []byte("{}")
	}
	given, err := jsontree.Parse(raw)
	if err != nil {
		return Arguments{}, fault.New(fault.InvalidArguments, "the arguments cannot be read: %v", err)
	}
	all := d.object(t.AllParams(), unwrapped(given), "")
	d.erase(all)
	if err := d.err(); err != nil {
		return Arguments{}, err
	}
	return t.split(all)
}

// split parts the tool's own arguments from the gate's.
func (t *Tool) split(all *jsontree.Node) (Arguments, error) {
	own := &jsontree.Node{Kind: jsontree.Object}
	public := &jsontree.Node{Kind: jsontree.Object}
	for _, param := range t.Params {
		member := all.Get(param.Name)
		if member == nil {
			continue
		}
		all.Remove(param.Name)
		own.Children = append(own.Children, member)
		if !param.Secret {
			public.Children = append(public.Children, member)
		}
	}
	args := Arguments{Own: own.Bytes(), Public: public}
	err := json.Unmarshal(all.Bytes(), &args.Control)
	return args, err
}
