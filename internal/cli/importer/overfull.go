package importer

import "strings"

// checkOverfull skips the rows that a separator inside a value has shifted.
// One stops the import if it leaves a price in doubt, or the meaning of other rows.
func (im *Import) checkOverfull() {
	table := im.table
	for _, overlong := range table.Overlong() {
		if r := (&row{Row: overlong, im: im}); r.priceMayBeSplit() {
			r.problem("%s", "%s", r.Excess())
		}
	}
	if table.Overfull == nil {
		return
	}
	headerInDoubt := len(table.Overfull) > len(table.Rows)
	othersInDoubt := headerInDoubt || im.rowsDependOnOthers()
	for _, overfull := range table.Overfull {
		r := &row{Row: overfull, im: im}
		if im.Kind.secret {
			r.refuseAnyCardNumber()
		}
		if othersInDoubt || r.priceMayBeSplit() {
			r.problem("%s", "%s", r.Excess())
			continue
		}
		r.skip("%s", "%s", r.Excess())
	}
}

func (r *row) priceMayBeSplit() bool {
	return r.MaySplitNumber("price") || r.MaySplitNumber("sale price")
}

// rowsDependOnOthers reports whether any row is read in the light of another: a variant, or a possible subtotal.
func (im *Import) rowsDependOnOthers() bool {
	if im.table.Has("handle") || im.table.Has("parent") {
		return true
	}
	totals := known().Words.Totals
	for r := range im.rows {
		name := r.text("name")
		firstWord, _, _ := strings.Cut(name, " ")
		mayBeSubtotal := totals.has(firstWord) && !totals.has(name)
		takesNameAbove := name == "" && r.text("variant") != ""
		if mayBeSubtotal || takesNameAbove {
			return true
		}
	}
	return false
}
