package a2a

import (
	"bytes"
	"context"
	"crypto"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	sdk "github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2acrypto"
	"github.com/go-jose/go-jose/v4"
)

// maxSignatures bounds the work on one card, since each signature costs a pass over all of it.
const maxSignatures = 8

func parsePublicKey(text string) (crypto.PublicKey, error) {
	if block, _ := pem.Decode([]byte(strings.TrimSpace(text))); block != nil {
		if block.Type != "PUBLIC KEY" {
			return nil, fmt.Errorf(`the key is a PEM %.40q; give the "PUBLIC KEY" that "openssl pkey -pubout" prints`, block.Type)
		}
		key, err := x509.ParsePKIXPublicKey(block.Bytes)
		if err != nil {
			return nil, fmt.Errorf("the PEM public key cannot be read: %w", err)
		}
		return key, nil
	}
	var jwk jose.JSONWebKey
	if err := json.Unmarshal([]byte(text), &jwk); err != nil {
		return nil, fmt.Errorf("the key is neither PEM nor a JWK: %w", err)
	}
	if !jwk.IsPublic() {
		return nil, errors.New("the JWK is a private or shared key; give a public one")
	}
	return jwk.Key, nil
}

// verified returns what the key has signed of a card. Nothing that a signature
// names is fetched: only the operator's key is trusted.
func (o cardObject) verified(keyText string) (cardObject, error) {
	key, err := parsePublicKey(keyText)
	if err != nil {
		return o, err
	}
	signatures := o.objects("signatures")
	if len(signatures) == 0 {
		return o, errors.New(`it is not signed, and "card_key" asks for a signature`)
	}
	if len(signatures) > maxSignatures {
		return o, fmt.Errorf("it has %d signatures, and the limit is %d", len(signatures), maxSignatures)
	}
	forms, err := o.signedForms()
	if err != nil {
		return o, err
	}
	verifier := a2acrypto.NewVerifier(a2acrypto.VerifierConfig{
		KeyResolver: a2acrypto.KeyResolverFunc(func(context.Context, string) (crypto.PublicKey, error) { return key, nil }),
	})
	for _, s := range signatures {
		signature := &sdk.AgentCardSignature{Protected: s.text("protected"), Signature: s.text("signature")}
		for _, form := range forms {
			if err = verifier.Verify(context.Background(), form, signature); err == nil {
				return o.child(form), nil
			}
		}
	}
	return o, fmt.Errorf(`none of its signatures is by "card_key" (%w); the card was changed, or signed with another key`, err)
}

// signedForms are the card as it stands, and without its empty values, which some SDKs drop before they sign.
func (o cardObject) signedForms() ([]json.RawMessage, error) {
	whole, err := json.Marshal(o.keys)
	if err != nil {
		return nil, err
	}
	var tree any
	decoder := json.NewDecoder(bytes.NewReader(whole))
	decoder.UseNumber()
	if err := decoder.Decode(&tree); err != nil {
		return nil, err
	}
	pruned, err := json.Marshal(withoutEmpty(tree))
	return []json.RawMessage{whole, pruned}, err
}

// withoutEmpty returns nil for a value that holds nothing.
func withoutEmpty(v any) any {
	size := 1
	switch typed := v.(type) {
	case string:
		size = len(typed)
	case []any:
		for i, item := range typed {
			typed[i] = withoutEmpty(item)
		}
		typed = slices.DeleteFunc(typed, func(item any) bool { return item == nil })
		v, size = typed, len(typed)
	case map[string]any:
		for key, item := range typed {
			typed[key] = withoutEmpty(item)
		}
		maps.DeleteFunc(typed, func(_ string, item any) bool { return item == nil })
		size = len(typed)
	}
	if size == 0 {
		return nil
	}
	return v
}
