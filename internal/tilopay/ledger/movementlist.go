package ledger

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"time"
)

// MovementList holds movements in order for a report that needs them all at once. They
// are kept encoded, in a quarter of the room that they take as values.
// Add them all, call Sort, and then read. The zero MovementList is empty.
type MovementList struct {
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

// Add appends a movement.
func (l *MovementList) Add(m Movement) {
	if len(l.places) == 0 {
		l.writer.writing = true
		l.zone = m.Date.Location()
		l.payers = map[string]string{}
	}
	if !slices.Contains(l.kinds, m.Kind) {
		l.kinds = append(l.kinds, m.Kind)
	}
	l.places = append(l.places, place{
		date:   m.Date.Unix(),
		offset: uint32(len(l.writer.data)),
		chunk:  uint16(len(l.chunks)),
		kindAt: uint16(slices.Index(l.kinds, m.Kind)),
	})
	l.writer.movement(&m)
	if len(l.writer.data) >= chunkSize {
		l.closeChunk()
	}
	if m.Modifies != "" && m.Email == "" {
		l.payers[strings.Clone(m.Filed)] = "" // A copy, or the key would keep its whole day in memory.
	}
}

func (l *MovementList) closeChunk() {
	l.chunks = append(l.chunks, string(l.writer.data))
	l.writer.data = l.writer.data[:0]
}

// Sort puts the movements oldest first. A later movement with no email of its own gets that of its order's payment.
func (l *MovementList) Sort() {
	l.closeChunk()
	slices.SortFunc(l.places, func(a, b place) int {
		if a.date != b.date {
			return cmp.Compare(a.date, b.date)
		}
		return compareIDs(l.read(a).ID, l.read(b).ID)
	})
	if len(l.payers) == 0 {
		return
	}
	for m := range l.Only(Sale, Hold).All() {
		if _, wanted := l.payers[m.Filed]; wanted {
			l.payers[m.Filed] = m.Email
		}
	}
}

// Len is how many movements there are.
func (l *MovementList) Len() int { return len(l.places) }

// At returns the nth movement.
func (l *MovementList) At(n int) *Movement { return new(l.read(l.places[n])) }

func (l *MovementList) read(at place) Movement {
	reader := coder{text: l.chunks[at.chunk], at: int(at.offset), zone: l.zone, words: slices.Clip(l.writer.words)}
	var kept Movement
	reader.movement(&kept)
	m := Classify(kept.Row)
	m.Kind = l.kinds[at.kindAt]
	m.Extra = kept.Extra
	if m.Modifies != "" && m.Email == "" {
		m.Email = l.payers[m.Filed]
	}
	return m
}

// All yields the movements, oldest first.
func (l *MovementList) All() iter.Seq[*Movement] {
	return func(yield func(*Movement) bool) {
		for n := 0; n < l.Len() && yield(l.At(n)); n++ {
		}
	}
}

// Only returns the movements of some kinds. The two lists share their room.
func (l *MovementList) Only(kinds ...Kind) *MovementList {
	only := *l
	only.places = nil
	for _, at := range l.places {
		if slices.Contains(kinds, l.kinds[at.kindAt]) {
			only.places = append(only.places, at)
		}
	}
	return &only
}
