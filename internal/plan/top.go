package plan

import "encoding/json"

// Label is a short value that is computed when a run ends.
type Label struct {
	Name  string   `json:"name"`
	Value Template `json:"value"`
}

// Limits bound what a run may spend. Zero is no limit.
type Limits struct {
	Timeout Duration `json:"timeout,omitzero"`
	Calls   int64    `json:"calls,omitempty"`
	Tokens  int64    `json:"tokens,omitempty"`
	Cost    float64  `json:"cost,omitempty"`
	// Ask makes a spent limit a question, each approval of which grants the same amount again.
	Ask bool `json:"ask,omitempty"`
}

// Group makes the runs that give the same Name queue behind each other.
type Group struct {
	Name  Template `json:"name"`
	Limit int      `json:"limit"`
}

// Schedule starts the flow's current version at set times.
type Schedule struct {
	Cron string `json:"cron"`
	// Timezone is UTC if empty.
	Timezone string          `json:"timezone,omitempty"`
	Input    json.RawMessage `json:"input,omitempty"`
}

// Hook is a signed webhook that starts the flow. Its templates read `request.body`
// and `request.headers`, whose names are in lower case.
type Hook struct {
	Name string `json:"name"`
	// Secret names the secret that signs the body.
	Secret          string `json:"secret"`
	SignatureHeader string `json:"signature_header"`
	DedupeHeader    string `json:"dedupe_header,omitempty"`
	// If, where false, starts no run.
	If Template `json:"if,omitzero"`
	// Input is the request's body if absent.
	Input Template `json:"input,omitzero"`
}

// DefaultSignatureHeader is that of a hook that names none.
const DefaultSignatureHeader = "X-Hub-Signature-256"
