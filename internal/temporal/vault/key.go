// Package vault keeps what a run sends away private: it encrypts Temporal's
// payloads when a key is set, and files and large values always.
package vault

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"

	"go.temporal.io/api/common/v1"
	"go.temporal.io/sdk/converter"
	"google.golang.org/protobuf/proto"
)

// KeyVariable holds the secret that a team's commands and workers share.
const KeyVariable = "FLEET_TEMPORAL_KEY"

const (
	shortestSecret = 32
	sealedEncoding = "binary/fleet-aes-gcm"
)

// ErrKey says that data was written under another key than its reader has.
var ErrKey = errors.New("it was written with another " + KeyVariable + " than is set here, or one side has none")

// A Key encrypts and authenticates. The zero Key leaves data as it is.
type Key struct {
	cipher cipher.AEAD
	naming []byte
}

// NewKey derives a key from a secret, or for "" returns the zero Key.
func NewKey(secret string) (Key, error) {
	if secret == "" {
		return Key{}, nil
	} else if len(secret) < shortestSecret {
		return Key{}, fmt.Errorf("%s must be at least %d characters; `openssl rand -hex 32` makes one", KeyVariable, shortestSecret)
	}
	derived, err := hkdf.Key(sha256.New, []byte(secret), nil, "fleet temporal", 64)
	if err != nil {
		return Key{}, err
	}
	block, err := aes.NewCipher(derived[:32])
	if err != nil {
		return Key{}, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	return Key{aead, derived[32:]}, err
}

// Name returns the name of some content. Without the key, it tells nothing of it.
func (k Key) Name(content []byte) string {
	mac := hmac.New(sha256.New, k.naming)
	mac.Write(content)
	return hex.EncodeToString(mac.Sum(nil))
}

// Seal encrypts.
func (k Key) Seal(plain []byte) []byte {
	if k.cipher == nil {
		return plain
	}
	return k.cipher.Seal(nil, nil, plain, nil)
}

// Open returns what was sealed, or ErrKey.
func (k Key) Open(sealed []byte) ([]byte, error) {
	if k.cipher == nil {
		return sealed, nil
	}
	plain, err := k.cipher.Open(nil, nil, sealed, nil)
	if err != nil {
		return nil, ErrKey
	}
	return plain, nil
}

// Encode implements converter.PayloadCodec.
func (k Key) Encode(payloads []*common.Payload) ([]*common.Payload, error) {
	if k.cipher == nil {
		return payloads, nil
	}
	sealed := make([]*common.Payload, len(payloads))
	for i, p := range payloads {
		plain, err := proto.Marshal(p)
		if err != nil {
			return nil, err
		}
		sealed[i] = &common.Payload{Metadata: map[string][]byte{converter.MetadataEncoding: []byte(sealedEncoding)}, Data: k.Seal(plain)}
	}
	return sealed, nil
}

// Decode implements converter.PayloadCodec. A key refuses what is not encrypted,
// so that only those who have it can give its workers anything to do.
func (k Key) Decode(payloads []*common.Payload) ([]*common.Payload, error) {
	opened := make([]*common.Payload, len(payloads))
	for i, p := range payloads {
		sealed := string(p.GetMetadata()[converter.MetadataEncoding]) == sealedEncoding
		if opened[i] = p; sealed != (k.cipher != nil) {
			return nil, ErrKey
		} else if !sealed {
			continue
		}
		plain, err := k.Open(p.GetData())
		if opened[i] = new(common.Payload); err == nil {
			err = proto.Unmarshal(plain, opened[i])
		}
		if err != nil {
			return nil, err
		}
	}
	return opened, nil
}
