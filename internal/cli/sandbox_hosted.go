package cli

import (
	"context"

	"tilopay-mcp/confirm"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/gate/installation"
	"tilopay-mcp/internal/sandbox"
	"tilopay-mcp/internal/state/settings"
	"tilopay-mcp/internal/tilopay/hosted"
	"tilopay-mcp/tools"
	"tilopay-mcp/tools/relay"
)

func sandboxGrant(commerce string) hosted.Grant {
	return hosted.Grant{URL: sandbox.HostedURL(commerce), Access: sandbox.HostedToken}
}

// connectSandbox does for a new sandbox what `connect` would.
func connectSandbox(ctx context.Context, link *hosted.Link, catalog *tools.Catalog) error {
	grant := sandboxGrant(link.Commerce)
	survey, err := link.Survey(ctx, grant)
	if err != nil {
		return err
	}
	pinned, err := survey.Pin(relay.Wants(catalog), hosted.Choices{})
	if err == nil {
		_, err = link.Save(ctx, grant, pinned)
	}
	return err
}

// bankCodes are the emails that the sandbox's bank would have sent. Only the gym has accounts there.
func (a *app) bankCodes(ctx context.Context, session *installation.Session) (open []openApproval, err error) {
	if !a.sandbox {
		return nil, nil
	}
	rules, err := settings.Load(ctx, session.DB, sandbox.MainAccount)
	if err != nil {
		return nil, err
	}
	codes, err := a.world.Account(sandbox.MainAccount).BankCodes()
	for _, code := range codes {
		tool := hosted.ConfirmTransfer
		summary := lang.T("The bank's code to confirm %s, of %s", "Código del banco para confirmar %s, de %s",
			code.ID, code.Money)
		if code.Approval {
			tool = hosted.DecideApproval
			summary = lang.T("The bank's code to approve or reject %s, of %s",
				"Código del banco para aprobar o rechazar %s, de %s", code.ID, code.Money)
		}
		preview := confirm.Preview{
			Summary: summary,
			Details: []confirm.Detail{confirm.Quoted("Beneficiary", "Beneficiario", code.Beneficiary)},
		}
		open = append(open, openApproval{
			ID: code.ID, Tool: tool, Kind: confirm.Bank, Channel: confirm.Email, Code: code.Code,
			ExpiresIn: int(code.Until.Sub(a.Now()).Seconds()), Shown: preview.In(rules.Language),
		})
	}
	return open, err
}
