package ledger

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"time"
)

// Pile holds movements in order for a report that needs them all at once. They
// are kept encoded, in a quarter of the room that they take as values.
// Add them all, call Sort, and then read. The zero Pile is empty.
type Pile struct {
	writer coder
	chunks []string
	places []place
	kinds  []Kind
	zone   *time.Location
	// payers holds, by filed number, the email of each order that has a later movement without one.
	payers map[string]string
}

// place is where a movement is kept, with what it is sorted and picked by.
type place struct {
	date          int64
	offset        uint32
	chunk, kindAt uint16
}

const chunkSize = 1 << 20

// Add puts a movement on the pile.
func (p *Pile) Add(m Movement) {
	if len(p.places) == 0 {
		p.writer.writing = true
		p.zone = m.Date.Location()
		p.payers = map[string]string{}
	}
	if !slices.Contains(p.kinds, m.Kind) {
		p.kinds = append(p.kinds, m.Kind)
	}
	p.places = append(p.places, place{
		date:   m.Date.Unix(),
		offset: uint32(len(p.writer.data)),
		chunk:  uint16(len(p.chunks)),
		kindAt: uint16(slices.Index(p.kinds, m.Kind)),
	})
	p.writer.movement(&m)
	if len(p.writer.data) >= chunkSize {
		p.closeChunk()
	}
	if m.Modifies != "" && m.Email == "" {
		p.payers[strings.Clone(m.Filed)] = "" // A copy, or the key would keep its whole day in memory.
	}
}

func (p *Pile) closeChunk() {
	p.chunks = append(p.chunks, string(p.writer.data))
	p.writer.data = p.writer.data[:0]
}

// Sort puts the movements oldest first. A later movement with no email of its own gets that of its order's payment.
func (p *Pile) Sort() {
	p.closeChunk()
	slices.SortFunc(p.places, func(a, b place) int {
		if a.date != b.date {
			return cmp.Compare(a.date, b.date)
		}
		return compareIDs(p.read(a).ID, p.read(b).ID)
	})
	if len(p.payers) == 0 {
		return
	}
	for m := range p.Only(Sale, Hold).All() {
		if _, wanted := p.payers[m.Filed]; wanted {
			p.payers[m.Filed] = m.Email
		}
	}
}

// Len is how many movements there are.
func (p *Pile) Len() int { return len(p.places) }

// At returns the nth movement.
func (p *Pile) At(n int) *Movement { return new(p.read(p.places[n])) }

func (p *Pile) read(at place) Movement {
	reader := coder{text: p.chunks[at.chunk], at: int(at.offset), zone: p.zone, words: slices.Clip(p.writer.words)}
	var kept Movement
	reader.movement(&kept)
	m := Classify(kept.Row)
	m.Kind = p.kinds[at.kindAt]
	m.Extra = kept.Extra
	if m.Modifies != "" && m.Email == "" {
		m.Email = p.payers[m.Filed]
	}
	return m
}

// All yields the movements, oldest first.
func (p *Pile) All() iter.Seq[*Movement] {
	return func(yield func(*Movement) bool) {
		for n := 0; n < p.Len() && yield(p.At(n)); n++ {
		}
	}
}

// Only returns the movements of some kinds. The two piles share their room.
func (p *Pile) Only(kinds ...Kind) *Pile {
	only := *p
	only.places = nil
	for _, at := range p.places {
		if slices.Contains(kinds, p.kinds[at.kindAt]) {
			only.places = append(only.places, at)
		}
	}
	return &only
}
