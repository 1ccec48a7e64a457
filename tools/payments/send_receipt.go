package payments

import (
	"cmp"
	"context"
	"slices"
	"time"

	"tilopay-mcp/confirm"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/tilopay/ledger"
	"tilopay-mcp/tools"
	"tilopay-mcp/tools/merchant/addressbook"
	"tilopay-mcp/tools/merchant/message"
)

// sale is what a receipt says.
type sale struct {
	order   ledger.Order
	payment ledger.Movement
	// about is the customer and the description, as far as they are known.
	about pageRecord
}

type sentReceipt struct {
	Order       string `json:"order_number"`
	Channel     string `json:"channel"`
	To          string `json:"to,omitempty"`
	WhatsAppURL string `json:"whatsapp_url,omitempty"`
	Next        string `json:"next,omitempty"`
}

func sendReceipt(ctx context.Context, env *tools.Env, args sendReceiptArgs) (*tools.Plan, error) {
	byChat := args.Channel == "whatsapp" || args.Channel == "" && args.Phone != ""
	if byChat && args.Email != "" || !byChat && args.Phone != "" {
		return nil, fault.New(fault.InvalidArguments, "a receipt goes by one channel: give email, or phone for whatsapp")
	}
	s, err := findSale(ctx, env, args.OrderNumber)
	if err != nil {
		return nil, err
	}
	number, sum := s.order.Number, money.Money{Amount: s.order.Captured(), Currency: s.payment.Currency}
	plan := &tools.Plan{Resource: tools.Resource{Kind: "order", ID: number}}
	if byChat {
		chat := message.NewChat(env, cmp.Or(args.Phone, s.about.Phone), "receipt", number, s.letter(env))
		plan.Steps = []tools.Step{chat.Step()}
		plan.Result = sentReceipt{number, "whatsapp", chat.To, chat.URL(), "Nothing has been sent. The merchant opens whatsapp_url and taps send."}
		plan.Preview = confirm.Preview{
			Summary:     lang.T("Prepare a WhatsApp receipt for %s", "Preparar un comprobante por WhatsApp de %s", sum),
			Consequence: lang.T("Nothing is sent until you open the link and tap send.", "No se envía nada hasta que usted abra el enlace y toque enviar."), Reversible: true,
		}
		return plan, nil
	}
	email, err := message.ToCustomer(ctx, env, cmp.Or(args.Email, s.about.Email), "receipt", number, s.letter(env))
	plan.Steps, plan.Result = []tools.Step{email.Step()}, sentReceipt{Order: number, Channel: "email", To: email.To}
	plan.Preview = confirm.Preview{
		Summary:     lang.T("Email the receipt for %s of the order %s", "Enviar por correo el comprobante de %s de la orden %s", sum, lang.Quote(number)),
		Consequence: lang.T("An email cannot be taken back.", "Un correo no se puede retirar."), Details: email.Details(),
	}
	if email.To != s.about.Email {
		plan.Preview.Details = append(plan.Preview.Details, confirm.Fact("Warning", "Advertencia",
			lang.T("this address is not known to be the payer's", "no consta que esta dirección sea de quien pagó")))
	}
	return plan, err
}

// findSale takes an order's number or a charge's, and refuses whatever a receipt would misstate.
func findSale(ctx context.Context, env *tools.Env, number string) (s sale, err error) {
	charge, err := paidCharge(ctx, env, number)
	if err != nil {
		return s, err
	}
	if s.order, err = ledger.Get(ctx, env.Tilopay, cmp.Or(charge.Order, number)); err != nil {
		return s, err
	}
	at := slices.IndexFunc(s.order.Movements, func(m ledger.Movement) bool { return m.Kind.IsRevenue() })
	refusal := ""
	switch {
	case s.order.Held() > 0:
		refusal = "is only held and has not been charged; capture it first"
	case at < 0:
		refusal = "has not been paid"
	case !s.order.Paid():
		refusal = "was paid in test mode, so no money arrived"
	case s.order.Refunded() >= s.order.Captured():
		refusal = "was refunded in full"
	}
	if refusal != "" {
		return s, fault.New(fault.InvalidArguments, "there is no receipt to send: the order %s %s", lang.Quote(s.order.Number), refusal)
	}
	original, err := onlyPayment(s.order)
	if err != nil {
		return s, err
	}
	s.payment = s.order.Movements[at]
	if s.about = charge; charge.Order == "" {
		if s.about, err = pageOf(ctx, env, s.order.Number); err != nil {
			return s, err
		}
	}
	payer, err := customerOf(ctx, env, original)
	if err != nil {
		return s, err
	}
	s.about.Email = cmp.Or(payer, s.about.Email)
	contacts, err := addressbook.ByEmail(ctx, env, s.about.Email)
	contact := contacts[s.about.Email]
	s.about.Name, s.about.Phone = cmp.Or(s.about.Name, contact.Name), cmp.Or(s.about.Phone, contact.Phone)
	return s, err
}

func (s sale) letter(env *tools.Env) message.Letter {
	in := func(amount money.Amount) money.Money {
		return money.Money{Amount: amount, Currency: s.payment.Currency}
	}
	date := ""
	if !s.payment.Date.IsZero() {
		date = s.payment.Date.In(env.Settings.Zone).Format(time.DateOnly + " 15:04")
	}
	rows := []message.Row{
		message.Line("Order", "Orden", s.order.Number),
		message.Line("Description", "Descripción", s.about.Description),
		message.Line("Date", "Fecha", date),
		message.Line("Card ending", "Tarjeta terminada en", s.payment.Last),
		message.Line("Authorisation", "Autorización", s.payment.Auth),
		message.Total("Paid", "Pagado", in(s.order.Captured())),
	}
	if returned := s.order.Refunded(); returned > 0 {
		rows = append(rows, message.Line("Refunded", "Reembolsado", in(returned)), message.Total("Paid after refunds", "Pagado tras reembolsos", in(s.order.Captured()-returned)))
	}
	return message.Letter{
		Subject:    lang.T("Your payment receipt", "Su comprobante de pago"),
		Paragraphs: []lang.Text{message.Greeting(s.about.Name), lang.T("We have received your payment. Thank you.", "Recibimos su pago. Muchas gracias.")},
		Tables:     []message.Table{{Rows: rows}},
		Note:       lang.T("This receipt is not a tax invoice.", "Este comprobante no sustituye la factura electrónica."),
	}
}
