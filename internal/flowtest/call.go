package flowtest

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/reachflow/reachflow/internal/budgets"
	"github.com/reachflow/reachflow/internal/dispatch"
	"github.com/reachflow/reachflow/internal/nearest"
	"github.com/reachflow/reachflow/internal/plan"
	"github.com/reachflow/reachflow/internal/protocol"
)

type cached struct {
	outcome protocol.Outcome
	at      time.Time
}

// call sends one message. What it costs and what it caches count only once finish is called, after the delay.
func (w *world) call(call protocol.Call) (delay time.Duration, finish func() (any, error)) {
	input := plan.AsText([]any{call.Route.Skill, call.Route.Version, call.Route.Selector, call.Route.ParseText, call.With, call.Text, call.Files})
	outcome, delay := w.send(call, input)
	return delay, func() (any, error) {
		w.texts[call.Path] = outcome.Text
		if call.Route.Cache > 0 && call.Turn == 0 && outcome.Error == nil && outcome.Open == nil && !outcome.Cached {
			w.cache[input] = cached{outcome, w.now()}
		}
		if outcome.Error != nil && outcome.Error.Type.NotTaken() && call.Task == nil {
			return outcome, w.budgets.Release(w.ctx, call)
		}
		return outcome, w.budgets.Settle(w.ctx, call, outcome.Usage)
	}
}

func (w *world) send(call protocol.Call, input string) (protocol.Outcome, time.Duration) {
	contract, _ := w.library.contract(call.Route.Skill + "@" + call.Route.Version)
	sent := Call{
		Skill: call.Route.Skill, Path: call.Path, With: w.decode(call.With), Text: plan.AsText(w.decode(call.Text)), Files: w.decode(call.Files),
		Attempt: call.Attempt, Key: call.Key, Agent: agentOf(call), Turn: call.Turn, At: w.seconds(),
	}
	if call.Turn == 0 {
		if hit, ok := w.cache[input]; ok && call.Attempt == 1 && w.now().Sub(hit.at) < time.Duration(call.Route.Cache) {
			hit.outcome.Cached, hit.outcome.Usage = true, protocol.Usage{}
			return hit.outcome, 0
		}
		var failure *plan.Error
		if sent.With, failure = vetInput(contract, sent.With); failure != nil {
			return protocol.Outcome{Error: failure}, 0
		}
	}
	if call.Turn == 0 && !call.Route.Builtin {
		if exceeded, _ := w.budgets.Reserve(w.ctx, call); exceeded != nil { // heldBudgets never fails
			return protocol.Outcome{Error: budgets.Refusal(*exceeded), Exceeded: exceeded}, 0
		}
	}
	w.calls = append(w.calls, sent)
	facts := plain(sent).(map[string]any)
	facts["call"] = maps.Clone(facts)
	m, gives := w.pick(forCall, keysFor(call.Path, sent.Skill+"@"+contract.Version, sent.Skill), facts)
	if m == nil {
		return w.unmocked(call, sent), 0
	}
	if left := time.Duration(call.Route.Timeout - call.Spent); m.delay > left {
		late := takenBy(call)
		late.Error = &plan.Error{Type: plan.Timeout, Agent: late.Agent, Message: "the mock did not answer within " + call.Route.Timeout.String()}
		return late, left
	}
	return w.reply(call, contract, m, gives), m.delay
}

// unmocked serves a skill that is real in a test, and otherwise stops the test.
func (w *world) unmocked(call protocol.Call, sent Call) (outcome protocol.Outcome) {
	i := slices.IndexFunc(w.builtins, func(b dispatch.Builtin) bool { return b.Contract.Skill == sent.Skill })
	if i < 0 {
		hint := nearest.Hint(sent.Skill, slices.DeleteFunc(slices.Sorted(maps.Keys(w.mocks)), func(key string) bool { return key == sent.Skill }))
		w.stopf("no mock answers the call to %s at %s%s\n  with is %s\n  text is %s", sent.Skill, sent.Path, hint, show(sent.With), show(sent.Text))
		return outcome
	}
	with, _ := plan.Encode(sent.With) // it has been JSON
	output, err := w.builtins[i].Call(w.ctx, call, with)
	if err != nil {
		return protocol.Outcome{Error: plan.AsError(err, plan.OutcomeUnknown)}
	}
	return protocol.Outcome{Output: w.keep(output)}
}

// takenBy names the agent that had a call. A built-in skill has none.
func takenBy(call protocol.Call) protocol.Outcome {
	if call.Route.Builtin {
		return protocol.Outcome{}
	}
	return protocol.Outcome{Agent: agentOf(call), Instance: "mock"}
}

func agentOf(call protocol.Call) string {
	if call.Route.Builtin {
		return ""
	}
	return cmp.Or(call.Route.Agent, mockAgent)
}
