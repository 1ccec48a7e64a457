package doctor

import (
	"context"
	"fmt"
	"time"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/gate/installation"
	"tilopay-mcp/internal/state/operations"
	"tilopay-mcp/internal/state/operators"
	"tilopay-mcp/internal/state/settings"
	"tilopay-mcp/internal/tilopay"
)

const (
	// widestGap is the most that two time zones differ by.
	widestGap = 26 * time.Hour
	// slack allows for a slow batch and for clocks that are a little off.
	slack = 20 * time.Minute
)

// timeZone compares when this program moved money with the time that Tilopay,
// whose timestamps carry no zone, wrote on it.
func timeZone(ctx context.Context, session *installation.Session, commerce operators.Commerce) Finding {
	const check = "api_timezone"
	rules, err := settings.Load(ctx, session.DB, commerce.Name)
	if err != nil {
		return unreadable(check, err)
	}
	var writes []operations.Step
	err = session.DB.Select(ctx, &writes,
		`SELECT * FROM steps WHERE commerce = ? AND evidence <> '' AND state = 'done' AND amount > 0
		ORDER BY created DESC LIMIT 3`, commerce.Name)
	if err != nil {
		return unreadable(check, err)
	}
	api := tilopay.NewReader(session.Tilopay(commerce), rules.APIZone)
	for _, write := range writes {
		made := write.Created.Time()
		var dated time.Time
		dated, err = dateOf(ctx, api, write)
		if dated.IsZero() {
			continue
		}
		drift := dated.Sub(made)
		if drift.Abs() <= slack {
			return found(check, OK, "Tilopay's times for %s agree with api_timezone, %s.",
				"Las horas de Tilopay para %s coinciden con api_timezone, %s.", commerce.Name, rules.APIZone)
		}
		finding := found(check, Problem, "Tilopay's times for %s are off by %+.1f hours when read as %s, "+
			"so sales can land on the wrong day.",
			"Las horas de Tilopay para %s difieren en %+.1f horas al leerlas como %s, "+
				"así que una venta puede caer en otro día.", commerce.Name, drift.Hours(), rules.APIZone)
		_, offset := made.In(rules.APIZone).Zone()
		zone, known := zoneAt(time.Duration(offset)*time.Second + drift)
		if !known {
			return finding.fix("No time zone explains that. Check this computer's clock.",
				"Ninguna zona horaria lo explica. Revise el reloj de esta computadora.")
		}
		return finding.fix("If this computer's clock is right, "+
			"run `tilopay-mcp config set --commerce %s api_timezone %s`.",
			"Si el reloj de esta computadora está bien, "+
				"ejecute `tilopay-mcp config set --commerce %s api_timezone %s`.", commerce.Name, zone)
	}
	return found(check, Unchecked, "Tilopay's times for %s are assumed to be in %s. "+
		"That can be checked once it lists a refund or a card charge made from here.",
		"Se supone que las horas de Tilopay para %s están en %s. "+
			"Se podrá comprobar cuando liste un reembolso o un cobro a tarjeta hecho desde aquí.", commerce.Name,
		rules.APIZone).because(err)
}

// dateOf returns the date on the movement that a write made, or zero if Tilopay does not list it.
func dateOf(ctx context.Context, api *tilopay.Reader, write operations.Step) (time.Time, error) {
	made := write.Created.Time()
	for _, test := range []bool{false, true} {
		rows, err := api.Transactions(ctx, clock.Span{Start: made.Add(-widestGap), End: made.Add(widestGap)}, test)
		if err != nil {
			return time.Time{}, err
		}
		for _, row := range rows {
			if row.ID == write.Evidence && row.Currency == write.Currency {
				return row.Date, nil
			}
		}
	}
	return time.Time{}, nil
}

// zoneAt names a zone that is always this far from UTC.
func zoneAt(offset time.Duration) (name string, known bool) {
	whole := offset.Round(time.Hour)
	hours := int(whole.Hours())
	name = map[int]string{0: "UTC", -5: "America/Panama", -6: "America/Costa_Rica"}[hours]
	if name == "" {
		name = fmt.Sprintf("Etc/GMT%+d", -hours) // These names have the opposite sign.
	}
	return name, (offset-whole).Abs() <= slack && hours >= -12 && hours <= 14
}
