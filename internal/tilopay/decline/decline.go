// Package decline says what a declined payment means, to the merchant and to the customer.
package decline

import (
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/tilopay"
)

// Families that no result code of tilopay.DeclineOf belongs to.
const (
	// Abandoned is an attempt that the customer never finished. No bank declined it.
	Abandoned tilopay.Decline = "abandoned"
	// Unlisted is a code that Tilopay's guide does not explain.
	Unlisted tilopay.Decline = "unlisted_code"
)

// Retry says whether trying the same card again can work.
type Retry string

// The answers, from most hopeful to least.
const (
	// Now means at once, with the details checked.
	Now Retry = "now"
	// Later means once the bank, or the card's balance, has recovered.
	Later Retry = "later"
	// AfterBank means once the customer has spoken to their bank.
	AfterBank Retry = "after_contacting_bank"
	// AfterFix means once the merchant has corrected something.
	AfterFix Retry = "after_merchant_fix"
	// Never means that only another card will do.
	Never Retry = "never"
)

// Explanation is what one family of declines means.
type Explanation struct {
	Family tilopay.Decline
	// Meaning is a short label for the merchant, fit for a table's row.
	Meaning lang.Text
	Retry   Retry
	// Advice is what the merchant should do.
	Advice lang.Text
	// Customer can be sent as it is. It never says that a card is lost, stolen or short of money.
	Customer lang.Text
}

// OfCode explains the result code of a payment that was not approved. A code
// alone cannot show that a 99 was abandoned: for a ledger.Abandoned, use Of(Abandoned).
func OfCode(code string) Explanation {
	if code == "" {
		return Of(Abandoned)
	}
	family, _ := tilopay.DeclineOf(code)
	return Of(family)
}

// Of explains a family. One that it does not know is Unlisted.
func Of(family tilopay.Decline) Explanation {
	var (
		askBank = lang.T("Your bank did not approve the payment. Please call your bank or use another card.",
			"Su banco no aprobó el pago. Por favor comuníquese con su banco o use otra tarjeta.")
		otherCard = lang.T("We could not take the payment with that card. Could you try another one?",
			"No pudimos procesar el pago con esa tarjeta. ¿Podría intentar con otra?")
		checkCard = lang.T("The payment did not go through. Please check the card's number, "+
			"expiry date and security code, and try again.",
			"El pago no se completó. Por favor revise el número, el vencimiento y el código de seguridad de la "+
				"tarjeta, e intente de nuevo.")
		tryLater = lang.T("The payment could not be processed just now. Please try again in a few minutes.",
			"No se pudo procesar el pago en este momento. Por favor intente de nuevo en unos minutos.")
		ourFault = lang.T(
			"The payment failed because of a problem on our side. We will let you know when you can try again.",
			"El pago falló por un problema de nuestra parte. Le avisaremos cuando pueda intentarlo de nuevo.")
	)
	explain := func(meaning lang.Text, retry Retry, advice, customer lang.Text) Explanation {
		return Explanation{family, meaning, retry, advice, customer}
	}
	switch family {
	case tilopay.NoReason:
		return explain(lang.T("Declined by the bank, with no reason given",
			"Rechazado por el banco, sin indicar el motivo"), AfterBank,
			lang.T("Only the customer's bank can say why. Repeating the attempt rarely helps.",
				"Solo el banco del cliente puede dar el motivo. Repetir el intento rara vez ayuda."), askBank)
	case tilopay.Funds:
		return explain(lang.T("Insufficient funds, or over the card's limit",
			"Fondos insuficientes o límite de la tarjeta excedido"), Later,
			lang.T("Offer another card, or try again on another day.",
				"Ofrezca pagar con otra tarjeta o intente otro día."), otherCard)
	case tilopay.NotProcessed:
		return explain(lang.T("The transaction could not be processed", "No se pudo procesar la transacción"), Later,
			lang.T("Try once more, then another card. On a refund or capture, it means that the order is closed or "+
				"the amount is wrong.",
				"Intente una vez más y luego con otra tarjeta. En un reembolso o una captura, "+
					"indica que la orden está cerrada o que el monto es incorrecto."), tryLater)
	case tilopay.InvalidAmount:
		return explain(lang.T("Invalid amount", "Monto inválido"), AfterFix,
			lang.T("Check the amount and the currency, and make the charge again.",
				"Revise el monto y la moneda, y genere el cobro de nuevo."), ourFault)
	case tilopay.WrongCard:
		return explain(lang.T("Wrong or unknown card number", "Número de tarjeta incorrecto o inexistente"), Now,
			lang.T("Ask the customer to type the number again.",
				"Pida al cliente que digite el número de nuevo."), checkCard)
	case tilopay.Expired:
		return explain(lang.T("Expired card", "Tarjeta vencida"), Never,
			lang.T("Ask for a current card, unless the date was mistyped.",
				"Pida una tarjeta vigente, salvo que la fecha se haya digitado mal."),
			lang.T("The card appears to have expired. Please check its date or use another card.",
				"La tarjeta aparece vencida. Por favor revise la fecha o use otra tarjeta."))
	case tilopay.WrongCVV:
		return explain(lang.T("Wrong security code (CVV)", "Código de seguridad (CVV) incorrecto"), Now,
			lang.T("Ask the customer to type the code again. Many such attempts can mean that someone is guessing.",
				"Pida al cliente que digite el código de nuevo. "+
					"Muchos intentos así pueden indicar que alguien lo está adivinando."), checkCard)
	case tilopay.NotAllowed:
		return explain(lang.T("The card does not allow this kind of charge",
			"La tarjeta no permite este tipo de cobro"), AfterBank,
			lang.T("The customer can ask their bank to enable online or foreign purchases.",
				"El cliente puede pedir a su banco que habilite las compras en línea o en el exterior."), askBank)
	case tilopay.CardBlocked:
		return explain(lang.T("Card blocked: lost, stolen or suspected of fraud",
			"Tarjeta bloqueada por pérdida, robo o sospecha de fraude"), Never,
			lang.T("Do not try this card again, and deliver nothing until another payment is approved.",
				"No intente de nuevo con esta tarjeta ni entregue nada hasta que se apruebe otro pago."), otherCard)
	case tilopay.FormTimedOut:
		return explain(lang.T("Wrong card details, or the form timed out",
			"Datos de la tarjeta incorrectos o formulario vencido"), Now,
			lang.T("Send the link again.", "Envíe el enlace de nuevo."), checkCard)
	case tilopay.Unavailable:
		return explain(lang.T("The bank or the processor was unavailable",
			"El banco o el procesador no estaba disponible"), Later,
			lang.T("Wait a few minutes. If many cards fail this way, tell Tilopay's support.",
				"Espere unos minutos. Si muchas tarjetas fallan así, avise al soporte de Tilopay."), tryLater)
	case tilopay.Integration:
		return explain(lang.T("The shop's integration sent bad 3-D Secure data",
			"La integración del comercio envió datos de 3-D Secure inválidos"), AfterFix,
			lang.T("Have whoever maintains the checkout check the billing details that it sends.",
				"Pida a quien mantiene la tienda que revise los datos de facturación que envía."), ourFault)
	case Abandoned:
		return explain(lang.T("The customer did not finish paying", "El cliente no terminó de pagar"), Now,
			lang.T("No bank declined it. Send the link again.", "Ningún banco lo rechazó. Envíe el enlace de nuevo."),
			lang.T("Your payment was not completed. You can try again whenever you like.",
				"Su pago quedó sin completar. Puede intentarlo de nuevo cuando guste."))
	}
	family = Unlisted
	return explain(lang.T("A code that Tilopay's guide does not list",
		"Un código que no aparece en la guía de Tilopay"), AfterBank,
		lang.T("Read the processor's text on the transaction, or ask Tilopay's support.",
			"Lea el texto del procesador en la transacción o consulte al soporte de Tilopay."), askBank)
}
