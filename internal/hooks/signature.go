package hooks

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"

	"github.com/reachflow/reachflow/internal/fault"
	"github.com/reachflow/reachflow/internal/plan"
)

// ErrSignature refuses a delivery that the hook's secret did not sign.
var ErrSignature = errors.New("the signature is missing or wrong")

func (s Service) verify(ctx context.Context, hook plan.Hook, d Delivery) error {
	secret, err := s.Secrets.Reveal(ctx, d.Namespace, hook.Secret)
	if errors.Is(err, fault.NotFound) {
		return fmt.Errorf("%w: the secret that hook %q names is not set; set it with: reachflow secrets set", ErrSignature, hook.Name)
	} else if err != nil {
		return err
	}
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(d.Body)
	header := cmp.Or(hook.SignatureHeader, plan.DefaultSignatureHeader)
	text, decode := strings.TrimPrefix(d.Header.Get(header), "sha256="), base64.StdEncoding.DecodeString
	if len(text) == hex.EncodedLen(sha256.Size) {
		decode = hex.DecodeString
	}
	if given, err := decode(text); err != nil || !hmac.Equal(given, mac.Sum(nil)) {
		return fmt.Errorf("%w: the header %s must hold the body's HMAC-SHA256, in hex or base64", ErrSignature, header)
	}
	return nil
}
