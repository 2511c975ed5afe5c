package fleet

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/json"
)

// Seal is a key that travels with the order, through git. An agent or a command
// may print anything, so their output passes through Temporal only encrypted.
type Seal []byte

// Sealed is a value that only its job's seal opens.
type Sealed[T any] []byte

func (s Seal) cipher() (cipher.AEAD, error) {
	block, err := aes.NewCipher(s)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

// Close seals a value. With no seal, it gives nothing.
func Close[T Window | string](seal Seal, value T) Sealed[T] {
	aead, err := seal.cipher()
	if err != nil {
		return nil
	}
	plain, _ := json.Marshal(value) // it is only strings and numbers
	return aead.Seal(nil, nil, plain, nil)
}

// Open returns the value, which is empty if it cannot be read.
func (s Sealed[T]) Open(seal Seal) (value T) {
	if aead, err := seal.cipher(); err == nil {
		plain, _ := aead.Open(nil, nil, s, nil)
		_ = json.Unmarshal(plain, &value)
	}
	return value
}
