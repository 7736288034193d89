// Package plan holds a compiled flow as data, with its expressions, schemas
// and error types. It does no I/O. A plan is part of a run's history, so its
// JSON form is a stored format.
package plan

// Flow is a checked flow, ready to run. Defaults are already folded into its steps.
type Flow struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	// Input is the schema of a run's input. With none, any object is taken.
	Input Schema  `json:"input,omitzero"`
	Steps []*Step `json:"steps"`
	// Output is the run's result. With none, it is the last step's output.
	Output Template `json:"output,omitzero"`
	// OutputSchema is what the checker could infer of the result.
	OutputSchema Schema `json:"output_schema,omitzero"`

	Finally     []*Step    `json:"finally,omitempty"`
	Labels      []Label    `json:"labels,omitempty"`
	Limits      Limits     `json:"limits,omitzero"`
	Concurrency *Group     `json:"concurrency,omitempty"`
	Schedules   []Schedule `json:"schedules,omitempty"`
	Hooks       []Hook     `json:"hooks,omitempty"`
}

// Kind says what a step does. Its values are the language's keys.
type Kind string

// The step kinds.
const (
	KindCall     Kind = "call"
	KindSet      Kind = "set"
	KindSwitch   Kind = "switch"
	KindParallel Kind = "parallel"
	KindForeach  Kind = "foreach"
	KindSteps    Kind = "steps"
	KindWait     Kind = "wait"
	KindLoop     Kind = "loop"
	KindFlow     Kind = "flow"
	KindPlan     Kind = "plan"
	KindAsk      Kind = "ask"
	KindFail     Kind = "fail"
)

// Step is one step with its modifiers. Only the fields of its Kind are set.
type Step struct {
	// Name is the step's segment of a path, and is unique in the flow: its id
	// or, with none, its skill or kind, followed by "-2", "-3"… where taken.
	Name string `json:"name"`
	// HasID tells that the author wrote Name, so that expressions can read the step.
	HasID bool `json:"has_id,omitempty"`
	Kind  Kind `json:"kind"`

	// Needs names the siblings that a step under parallel waits for, whether
	// it lists them or reads them or a step inside them.
	Needs []string `json:"needs,omitempty"`
	If    Template `json:"if,omitzero"`
	// Timeout bounds one attempt of a call, and the whole of any other step.
	Timeout    Duration `json:"timeout,omitzero"`
	Retry      Retry    `json:"retry,omitzero"`
	Fallback   []*Step  `json:"fallback,omitempty"`
	FallbackOn []string `json:"fallback_on,omitempty"`
	Optional   bool     `json:"optional,omitempty"`
	// OutputSchema fails an attempt whose output does not fit it.
	OutputSchema Schema `json:"output_schema,omitzero"`
	// Expect is a condition on `output`, whose miss fails the attempt.
	Expect     Template `json:"expect,omitzero"`
	Compensate []*Step  `json:"compensate,omitempty"`
	// Policy holds for parallel, foreach, plan and an ensemble.
	Policy Policy `json:"policy,omitzero"`

	Call    *Call    `json:"call,omitempty"`
	Set     Template `json:"set,omitzero"`
	Switch  []Case   `json:"switch,omitempty"`
	Foreach *Foreach `json:"foreach,omitempty"`
	// Steps is the body of parallel, foreach, loop and steps.
	Steps []*Step `json:"steps,omitempty"`
	// A wait step has Wait, which gives a duration as text, or Event, which gives a name.
	Wait  Template `json:"wait,omitzero"`
	Event Template `json:"event,omitzero"`
	Loop  *Loop    `json:"loop,omitempty"`
	Flow  *Subflow `json:"flow,omitempty"`
	Plan  *Planned `json:"plan,omitempty"`
	Ask   *Ask     `json:"ask,omitempty"`
	Fail  *Fail    `json:"fail,omitempty"`
}

// Blocks returns the lists of steps directly inside s, its fallback last.
func (s *Step) Blocks() [][]*Step {
	var blocks [][]*Step
	for _, c := range s.Switch {
		blocks = append(blocks, c.Steps)
	}
	if s.Call != nil && len(s.Call.OnQuestion) > 0 {
		blocks = append(blocks, s.Call.OnQuestion)
	}
	for _, steps := range [][]*Step{s.Steps, s.Compensate, s.Fallback} {
		if len(steps) > 0 {
			blocks = append(blocks, steps)
		}
	}
	return blocks
}

// Walk visits steps and all the steps inside them, in the order they are
// written. Where visit returns false, it does not go inside that step.
func Walk(steps []*Step, visit func(*Step) bool) {
	for _, s := range steps {
		if visit(s) {
			for _, block := range s.Blocks() {
				Walk(block, visit)
			}
		}
	}
}
