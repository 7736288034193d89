package yamltree

import (
	"encoding/json"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"github.com/goccy/go-yaml/token"
)

// The numbers of YAML 1.2's core schema. The parser's own typing also takes
// YAML 1.1's, which would turn 1_000 into a number and 010 into 8.
var (
	decimal   = regexp.MustCompile(`^[-+]?[0-9]+$`)
	prefixed  = regexp.MustCompile(`^0(?:o[0-7]+|x[0-9a-fA-F]+)$`)
	float     = regexp.MustCompile(`^[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?$`)
	nonFinite = regexp.MustCompile(`^(?:[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))$`)
)

const maxDigits = 1000

func (b *builder) scalar(t *token.Token) *Node {
	n := &Node{Position: b.place(t), Kind: String, Text: t.Value, weight: 1 + len(t.Value)}
	switch {
	case t.Type == token.SingleQuoteType:
		n.style = singleQuoted
	case t.Type == token.DoubleQuoteType:
		n.style = doubleQuoted
	case t.Type == token.ImplicitNullType:
		n.Kind, n.Text = Null, ""
	case len(b.Problems) > 0 && strings.Contains(t.Value, mask):
		n.Kind = Invalid
	default:
		if !n.resolve() {
			n.Kind = Invalid
			b.report(n.Position, "this is not a number that JSON can hold; if it is text, put it in quotes")
		}
	}
	return n
}

// resolve types a plain scalar, and fails for a number out of range.
func (n *Node) resolve() bool {
	switch n.Text {
	case "", "~", "null", "Null", "NULL":
		n.Kind = Null
	case "true", "True", "TRUE", "false", "False", "FALSE":
		n.Kind, n.scalar = Bool, strings.EqualFold(n.Text, "true")
	}
	switch {
	case decimal.MatchString(n.Text):
		return n.resolveInteger(10)
	case prefixed.MatchString(n.Text):
		return n.resolveInteger(0)
	case float.MatchString(n.Text):
		f, err := strconv.ParseFloat(n.Text, 64)
		n.Kind, n.scalar = Number, f
		return err == nil
	}
	return !nonFinite.MatchString(n.Text)
}

func (n *Node) resolveInteger(base int) bool {
	if len(n.Text) > maxDigits {
		return false
	}
	n.Kind = Number
	if small, err := strconv.ParseInt(n.Text, base, 0); err == nil {
		n.scalar = int(small)
		return true
	}
	large, ok := new(big.Int).SetString(n.Text, base)
	n.scalar = json.Number(large.String())
	return ok
}
