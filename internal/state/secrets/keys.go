package secrets

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
)

// Keys are the program's own keys, all derived from one random root.
type Keys struct {
	root   []byte
	digest []byte
	sealer cipher.AEAD
	// Ledger seals the kept ledger's blocks. It chooses its own nonces.
	Ledger cipher.AEAD
}

// newKeys derives the keys of a root.
func newKeys(root []byte) *Keys {
	keys := &Keys{root: root}
	keys.digest = keys.Derive("digest")
	keys.sealer = keys.cipher("seal")
	keys.Ledger = keys.cipher("ledger")
	return keys
}

func (k *Keys) cipher(purpose string) cipher.AEAD {
	// Neither call can fail on a 32-byte key.
	block, _ := aes.NewCipher(k.Derive(purpose))
	sealer, _ := cipher.NewGCMWithRandomNonce(block)
	return sealer
}

// Derive returns the 32-byte key for one purpose.
func (k *Keys) Derive(purpose string) []byte {
	key, _ := hkdf.Key(sha256.New, k.root, nil, "tilopay-mcp "+purpose, 32) // Fails only for lengths over 8 KB.
	return key
}

// Sum authenticates a list of texts, each of which keeps its own boundaries.
func (k *Keys) Sum(parts ...string) []byte {
	var message []byte
	for _, part := range parts {
		message = append(binary.BigEndian.AppendUint64(message, uint64(len(part))), part...)
	}
	mac := hmac.New(sha256.New, k.digest)
	mac.Write(message)
	return mac.Sum(nil)
}

// Digest stands for texts in a record. Being keyed, it cannot be reversed by guessing.
func (k *Keys) Digest(parts ...string) string { return hex.EncodeToString(k.Sum(parts...)[:16]) }

// Seal encrypts value, as JSON, for the database.
func (k *Keys) Seal(value any) ([]byte, error) {
	plain, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	return k.sealer.Seal(nil, nil, plain, nil), nil
}

var errChanged = errors.New("an encrypted record in state.db was changed outside this program; restore a backup")

// Open decrypts what Seal made into the value that dest points to.
func (k *Keys) Open(sealed []byte, dest any) error {
	plain, err := k.sealer.Open(nil, nil, sealed, nil)
	if err != nil {
		return errChanged
	}
	return json.Unmarshal(plain, dest)
}
