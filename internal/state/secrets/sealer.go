package secrets

import "encoding/json"

// Sealer is the part of the keys that a handler gets. It opens what handlers
// sealed for the same commerce, and none of the gate's steps, results or previews.
type Sealer struct {
	keys     *Keys
	commerce string
}

// For returns a commerce's Sealer.
func (k *Keys) For(commerce string) Sealer { return Sealer{keys: k, commerce: commerce} }

// label is authenticated with each record. The gate's own records have none.
func (s Sealer) label() []byte { return []byte("records of " + s.commerce) }

// Digest is Keys.Digest.
func (s Sealer) Digest(parts ...string) string { return s.keys.Digest(parts...) }

// Seal encrypts value, as JSON, for the database.
func (s Sealer) Seal(value any) ([]byte, error) {
	plain, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	return s.keys.sealer.Seal(nil, nil, plain, s.label()), nil
}

// Open decrypts what Seal made into the value that dest points to.
func (s Sealer) Open(sealed []byte, dest any) error {
	plain, err := s.keys.sealer.Open(nil, nil, sealed, s.label())
	if err != nil {
		plain, err = s.openUnlabelledCard(sealed)
	}
	if err != nil {
		return errChanged
	}
	return json.Unmarshal(plain, dest)
}

// openUnlabelledCard opens a saved card of format 1, the only record that a handler sealed without a label.
// It is told from the gate's records by naming its own commerce and handle.
func (s Sealer) openUnlabelledCard(sealed []byte) ([]byte, error) {
	plain, err := s.keys.sealer.Open(nil, nil, sealed, nil)
	if err != nil {
		return nil, err
	}
	var card struct{ Commerce, Handle string }
	if json.Unmarshal(plain, &card) != nil || card.Commerce != s.commerce || card.Handle == "" {
		return nil, errChanged
	}
	return plain, nil
}
