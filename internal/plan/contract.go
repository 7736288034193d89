package plan

// DefaultVersion is the version of a skill whose contract names none.
const DefaultVersion = "v1"

// Contract is what one version of a skill takes, gives and promises.
type Contract struct {
	Skill       string   `json:"id"`
	Version     string   `json:"version"`
	Description string   `json:"description,omitempty"`
	Input       Schema   `json:"input_schema,omitzero"`
	Output      Schema   `json:"output_schema,omitzero"`
	Timeout     Duration `json:"timeout,omitzero"`
	// Idempotent and ReadOnly are nil where the contract gives no word.
	Idempotent *bool `json:"idempotent,omitempty"`
	ReadOnly   *bool `json:"read_only,omitempty"`
	// RateLimit is in calls a second over all workers, and Concurrency in calls at once for each instance. Zero is no limit.
	RateLimit   float64 `json:"rate_limit,omitempty"`
	Concurrency int     `json:"concurrency,omitempty"`
	// Cost is that of a call for which the agent reports none.
	Cost float64 `json:"cost,omitempty"`
	// Lenient makes a value that misses its schema a warning, and lets undeclared fields through.
	Lenient bool `json:"lenient,omitempty"`
}

// Promises joins the contract's word with an author's, which counts only where
// the contract gives none. What is read-only is idempotent too.
func (c Contract) Promises(authorIdempotent, authorReadOnly bool) (idempotent, readOnly bool) {
	if c.ReadOnly != nil {
		readOnly = *c.ReadOnly
	} else {
		readOnly = authorReadOnly && (c.Idempotent == nil || *c.Idempotent)
	}
	if c.Idempotent != nil {
		return *c.Idempotent || readOnly, readOnly
	}
	return authorIdempotent || authorReadOnly || readOnly, readOnly
}
