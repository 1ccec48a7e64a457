package importer

import (
	"cmp"
	"errors"
	"strings"

	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/cli/importer/tabular"
)

// Question asks a person for what a flag would say, since the owner's menu takes no flags.
type Question struct {
	Text    lang.Text
	Answers []Answer
}

// Answer is one way to settle a Question.
type Answer struct {
	Label lang.Text
	// Take changes the import, which is then checked again.
	Take func() error
}

func (q *Question) offer(label lang.Text, take func() error) {
	q.Answers = append(q.Answers, Answer{Label: label, Take: take})
}

func setTo[T any](option *T, value T) func() error {
	return func() error {
		*option = value
		return nil
	}
}

// questionOn returns the question that settles a fault of the file, or nil if there is none.
func (im *Import) questionOn(cause error) *Question {
	// A file with no header has values in its titles' place, which may be secret.
	if doubt, is := errors.AsType[*tabular.Question](cause); is && !im.Kind.secret && doubt.Titles != nil {
		return im.whichColumn(doubt)
	}
	if _, is := errors.AsType[tabular.EncodingError](cause); is && strings.EqualFold(im.Encoding, "utf-8") {
		q := &Question{Text: lang.T("Its accents depend on what saved it. What did?",
			"Sus tildes dependen del programa que lo guardó. ¿Cuál fue?")}
		q.offer(lang.T("Excel or Outlook on Windows", "Excel u Outlook en Windows"),
			setTo(&im.Encoding, "windows-1252"))
		q.offer(lang.T("Excel on a Mac", "Excel en un Mac"), setTo(&im.Encoding, "macintosh"))
		return q
	}
	if sheets, is := errors.AsType[tabular.SheetsError](cause); is {
		q := &Question{Text: lang.T("Which sheet is to be imported?", "¿Cuál hoja desea importar?")}
		for _, name := range sheets.Names {
			q.offer(lang.Plain(lang.Quote(name)), setTo(&im.Sheet, name))
		}
		return q
	}
	if price, is := errors.AsType[tabular.AmbiguousError](cause); is {
		q := &Question{Text: lang.T("How much is the price %s?", "¿Cuánto es el precio %s?", price.Number)}
		q.offer(lang.Plain(price.AsComma), setTo(&im.Decimal, ','))
		q.offer(lang.Plain(price.AsPoint), setTo(&im.Decimal, '.'))
		return q
	}
	if doubt, is := errors.AsType[captionError](cause); is {
		q := &Question{Text: lang.T("It says %s. In what currency are its prices?",
			"Dice %s. ¿En qué moneda están sus precios?", lang.Quote(doubt.caption))}
		for _, currency := range []string{doubt.other, doubt.usual} {
			q.offer(lang.Plain(currency), setTo(&im.Currency, currency))
		}
		return q
	}
	return nil
}

// ColumnName is what a person is told that a column is. In Spanish it has its article.
func ColumnName(column string) lang.Text {
	return lang.Text{EN: column, ES: cmp.Or(known().Spanish[column], column)}
}

func (im *Import) whichColumn(doubt *tabular.Question) *Question {
	column := doubt.Column
	q := &Question{Text: lang.T("Which column gives the %s?", "¿Cuál columna indica %s?", ColumnName(column))}
	for _, title := range doubt.Titles {
		q.offer(lang.Plain(lang.Quote(title)), func() error { return im.Choose(column, title) })
	}
	if doubt.Optional {
		q.offer(lang.T("None of them", "Ninguna"), func() error { return im.Choose(column, NoTitle) })
	}
	return q
}
