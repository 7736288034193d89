package runs

// Once makes t the only trigger of its flow for an occasion of its caller, such
// as a delivery or a matched time. A repeat gives the first run, even if its
// input or version has changed since.
func (t Trigger) Once(occasion string) Trigger {
	// An Idempotency-Key holds no tab, so it cannot take an occasion's place.
	t.Key, t.anyBody = t.Caller+"\t"+digest([]byte(occasion)), true
	return t
}

// body is what a repeat with t's key must say again.
func (t Trigger) body(input any) []any {
	switch {
	case t.anyBody:
		return []any{}
	case t.CallbackURL != "":
		return []any{t.Version, input, t.Conversation, t.CallbackURL}
	case t.Conversation != "":
		return []any{t.Version, input, t.Conversation}
	}
	return []any{t.Version, input}
}
