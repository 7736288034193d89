# Which errors are retried, and when.
flow:
  steps: [{call: a}]
tests:
  - name: no_agent is retried for any call
    mocks: {a: {error: no_agent}}
    expect:
      - error.type == "no_agent" && len(calls.a) == 3
  - name: unreachable is retried for any call
    mocks: {a: {error: unreachable}}
    expect:
      - error.type == "unreachable" && len(calls.a) == 3
  - name: rate_limited is retried for any call
    mocks: {a: {error: rate_limited}}
    expect:
      - error.type == "rate_limited" && len(calls.a) == 3
  - name: timeout is not retried for a call that is not idempotent
    mocks: {a: {error: timeout}}
    expect:
      - error.type == "timeout" && len(calls.a) == 1
  - name: agent_error is not retried for a call that is not idempotent
    mocks: {a: {error: agent_error}}
    expect:
      - error.type == "agent_error" && len(calls.a) == 1
  - name: invalid_output is not retried for a call that is not idempotent
    mocks: {a: {error: invalid_output}}
    expect:
      - error.type == "invalid_output" && len(calls.a) == 1
  - name: outcome_unknown is not retried for a call that is not idempotent
    mocks: {a: {error: outcome_unknown}}
    expect:
      - error.type == "outcome_unknown" && len(calls.a) == 1
  - name: the pause doubles
    mocks: {a: [{error: unreachable}, {error: rate_limited}, {text: ok}]}
    expect:
      - output == "ok"
      - run.elapsed == 3
  - name: an attempt may take five minutes by default
    mocks: {a: {text: late, delay: 6m}}
    expect:
      - error.type == "timeout"
      - run.elapsed == 5 * 60
---
flow:
  steps: [{call: a, idempotent: true}]
tests:
  - name: timeout is retried for an idempotent call
    mocks: {a: {error: timeout}}
    expect:
      - error.type == "timeout" && len(calls.a) == 3
  - name: agent_error is retried for an idempotent call
    mocks: {a: {error: agent_error}}
    expect:
      - error.type == "agent_error" && len(calls.a) == 3
  - name: invalid_output is retried for an idempotent call
    mocks: {a: {error: invalid_output}}
    expect:
      - error.type == "invalid_output" && len(calls.a) == 3
  - name: outcome_unknown is retried for an idempotent call
    mocks: {a: {error: outcome_unknown}}
    expect:
      - error.type == "outcome_unknown" && len(calls.a) == 3
  - name: invalid_input is not retried
    mocks: {a: {error: invalid_input}}
    expect:
      - error.type == "invalid_input" && len(calls.a) == 1
  - name: too_large is not retried
    mocks: {a: {error: too_large}}
    expect:
      - error.type == "too_large" && len(calls.a) == 1
  - name: denied is not retried
    mocks: {a: {error: denied}}
    expect:
      - error.type == "denied" && len(calls.a) == 1
  - name: rejected is not retried
    mocks: {a: {error: rejected}}
    expect:
      - error.type == "rejected" && len(calls.a) == 1
  - name: conflict is not retried
    mocks: {a: {error: conflict}}
    expect:
      - error.type == "conflict" && len(calls.a) == 1
  - name: budget_exceeded is not retried
    mocks: {a: {error: budget_exceeded}}
    expect:
      - error.type == "budget_exceeded" && len(calls.a) == 1
  - name: max_rounds is not retried
    mocks: {a: {error: max_rounds}}
    expect:
      - error.type == "max_rounds" && len(calls.a) == 1
  - name: stalled is not retried
    mocks: {a: {error: stalled}}
    expect:
      - error.type == "stalled" && len(calls.a) == 1
  - name: invalid_plan is not retried
    mocks: {a: {error: invalid_plan}}
    expect:
      - error.type == "invalid_plan" && len(calls.a) == 1
  - name: expression is not retried
    mocks: {a: {error: expression}}
    expect:
      - error.type == "expression" && len(calls.a) == 1
  - name: failed is not retried
    mocks: {a: {error: failed}}
    expect:
      - error.type == "failed" && len(calls.a) == 1
---
flow:
  steps: [{call: a, read_only: true, timeout: 10s, retry: {attempts: 2, backoff: 1s}}]
tests:
  - name: a read-only call is idempotent, and its timeout is for one attempt
    mocks: {a: [{text: late, delay: 1m}, {text: ok, delay: 9s}]}
    expect:
      - output == "ok"
      - run.elapsed == 20
---
flow:
  steps: [{call: a, retry: {attempts: 3, errors: [agent_error]}}]
tests:
  - name: errors adds types to the defaults
    mocks: {a: [{error: agent_error}, {error: unreachable}, {text: ok}]}
    expect:
      - output == "ok"
  - name: errors adds no other type
    mocks: {a: {error: timeout}}
    expect:
      - order == ["a"]
---
flow:
  steps: [{call: a, retry: {attempts: 5, backoff: 10s, max_backoff: 25s}}]
tests:
  - name: retry counts attempts in all, and max_backoff caps the pause
    mocks: {a: {error: unreachable}}
    expect:
      - len(calls.a) == 5
      - run.elapsed == 80
---
flow:
  steps:
    - {call: a, retry: {attempts: 2, backoff: 1h}, optional: true, fallback: [{call: never}]}
    - {call: never}
tests:
  - name: a cancel ends a backoff, and neither fallback nor optional holds it up
    mocks: {a: {error: unreachable}}
    cancel_after: 1m
    expect:
      - run.status == "canceled"
      - order == ["a"]
      - run.elapsed == 60
---
flow:
  steps:
    - retry: 2
      steps: [{call: a, read_only: true}, {call: b, read_only: true, retry: 1}]
tests:
  - name: retry on a block runs all of it again
    mocks: {a: {text: ok}, b: [{error: agent_error}, {text: ok}]}
    expect:
      - order == ["a", "b", "a", "b"]
  - name: a block is not retried for an error that is never retried
    mocks: {a: {text: ok}, b: {error: denied}}
    expect:
      - order == ["a", "b"]
---
flow:
  steps: [{id: block, timeout: 2500ms, retry: {attempts: 9, errors: [failed]}, steps: [{fail: no}]}]
tests:
  - name: the timeout of a block covers its retries
    expect:
      - error.type == "timeout" && error.step == "block"
      - run.elapsed == 2.5
---
flow:
  steps:
    - call: a
      read_only: true
      output_schema: {type: object, properties: {n: {type: integer}}, required: [n]}
      expect: output.n > 0
      fallback: [{set: "${{ [error.type, error.output] }}"}]
tests:
  - name: a miss of output_schema or expect fails only the attempt
    mocks: {a: [{output: {n: one}}, {output: {n: 0}}, {output: {n: 1}}]}
    expect:
      - 'output == {"n": 1}'
  - name: the last rejected output is in the error
    mocks: {a: [{output: {n: one}}, {output: {n: 0}}]}
    expect:
      - 'output == ["invalid_output", {"n": 0}]'
---
flow:
  steps: [{call: pay, expect: output == "paid"}]
tests:
  - name: a call that is not idempotent is not sent again for its output
    mocks: {pay: {text: maybe}}
    expect:
      - error.type == "invalid_output"
      - order == ["pay"]
---
flow:
  steps:
    - {id: typed, set: "${{ input.v }}", output_schema: {type: integer}}
    - {id: vetted, steps: [{set: "${{ input.v }}"}], expect: output > 0}
tests:
  - name: output_schema holds on any step
    input: {v: "1"}
    expect:
      - error.type == "invalid_output" && error.step == "typed"
  - name: expect holds on any step
    input: {v: 0}
    expect:
      - error.type == "invalid_output" && error.step == "vetted"
