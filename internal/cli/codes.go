package cli

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"tilopay-mcp/confirm"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/gate/installation"
	"tilopay-mcp/internal/state/settings"
)

// openApproval is one row of `codes`.
type openApproval struct {
	ID        string          `json:"id"`
	Tool      string          `json:"tool"`
	Operator  string          `json:"operator"`
	Kind      confirm.Kind    `json:"kind"`
	Channel   confirm.Channel `json:"channel"`
	Code      string          `json:"code,omitempty"`
	ExpiresIn int             `json:"expires_in_seconds"`
	confirm.Shown
}

func (a *app) codesCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "codes",
		Short: "Show open approvals, with their previews and codes",
		Long: `Shows open approvals, with their previews and codes.

It needs a real terminal, so that an agent which runs commands does not read a code by
accident. A code that went by email is never shown here.`,
		Example: "  tilopay-mcp codes",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !a.sandbox && !a.Attended() {
				return errors.New("codes are shown only to a person at a terminal; " +
					"open one and run `tilopay-mcp codes` there")
			}
			_, session, err := a.Session(cmd.Context())
			if err != nil {
				return err
			}
			open, err := openApprovals(cmd.Context(), session)
			if err != nil {
				return err
			}
			emailed, err := a.bankCodes(cmd.Context(), session)
			if err != nil {
				return err
			}
			open = append(open, emailed...)
			if a.json {
				return a.print(open)
			}
			a.speak(cmd.Context())
			a.tellApprovals(open)
			return nil
		},
	}
}

func (a *app) tellApprovals(open []openApproval) {
	if len(open) == 0 {
		a.Tell("No approval is open.", "No hay ninguna aprobación pendiente.")
	}
	for _, approval := range open {
		left := time.Duration(approval.ExpiresIn) * time.Second
		heading := a.Text("%s (%s, %s left)", "%s (%s, quedan %s)", approval.heading(), approval.Tool, left)
		a.Say("%s\n%s\n", heading, approval.Shown)
	}
}

// heading is the code or, if it may not be shown here, where the answer is to come from.
func (o openApproval) heading() lang.Text {
	if o.Code != "" {
		return lang.T("Code: %s", "Código: %s", o.Code)
	}
	waiting := lang.Text{EN: "Waiting for a " + string(o.Kind) + " by " + string(o.Channel)}
	switch {
	case o.Kind != confirm.Code:
		waiting.ES = "Se espera su sí en el chat"
	case o.Channel == confirm.Email:
		waiting.ES = "Se espera el código que se envió por correo"
	default:
		waiting.ES = "Se espera un código que no se puede mostrar aquí"
	}
	return waiting
}

func openApprovals(ctx context.Context, session *installation.Session) ([]openApproval, error) {
	pending, err := confirm.Pending(ctx, session.DB, session.Now())
	if err != nil {
		return nil, err
	}
	// The keyring says whether codes go by mail. The approval's own row could have been edited.
	destinations, err := session.Destinations(ctx)
	if err != nil {
		return nil, err
	}
	open := []openApproval{}
	for _, approval := range pending {
		rules, err := settings.Load(ctx, session.DB, approval.Commerce)
		if err != nil {
			return nil, err
		}
		preview, err := approval.Unseal(session.Vault.Keys)
		if err != nil {
			return nil, err
		}
		row := openApproval{
			ID:        approval.ID,
			Tool:      approval.Tool,
			Operator:  approval.Operator,
			Kind:      approval.Kind,
			Channel:   approval.Channel,
			ExpiresIn: int(approval.Expires().Sub(session.Now()).Seconds()),
			Shown:     preview.ForOwner(rules.Language),
		}
		if approval.Kind == confirm.Code && approval.Channel != confirm.Email && !destinations.MailsEveryCode() {
			row.Code = approval.Proof(session.Vault.Keys)
		}
		open = append(open, row)
	}
	return open, nil
}
