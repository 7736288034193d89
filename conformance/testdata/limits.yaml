# The limits of a run.
flow:
  limits: {calls: 2}
  steps:
    - {call: a, compensate: [{call: undo}]}
    - {call: b}
    - {call: c, fallback: [{set: rescued}]}
  finally: [{call: tidy}]
tests:
  - name: a call past the limit is not sent, no fallback catches it, and clean-up ignores the limit
    mocks: {a: {text: ok}, b: {text: ok}, undo: {text: ok}, tidy: {text: ok}}
    expect:
      - error.type == "budget_exceeded" && error.step == "c"
      - order == ["a", "b", "undo", "tidy"]
---
flow:
  limits: {calls: 2}
  steps: [{call: a}, {call: b}]
tests:
  - name: a run may use all of its limit
    mocks: {a: {text: ok}, b: {text: ok}}
    expect:
      - run.status == "succeeded"
---
flow:
  limits: {calls: 3}
  steps: [{foreach: "${{ 1..10 }}", steps: [{call: a}]}]
tests:
  - name: calls made side by side cannot pass the limit together
    mocks: {a: {text: ok, delay: 1s}}
    expect:
      - error.type == "budget_exceeded"
      - len(order) <= 3
---
flow:
  limits: {calls: 2}
  steps: [{call: a, read_only: true, retry: 5}]
tests:
  - name: each attempt that reached an agent counts
    mocks: {a: {error: agent_error}}
    expect:
      - error.type == "budget_exceeded"
      - order == ["a", "a"]
---
flow:
  limits: {tokens: 100, cost: 1}
  steps: [{loop: [{call: think}], max: 10}]
tests:
  - name: input and output tokens count together
    mocks: {think: {text: ok, usage: {input_tokens: 30, output_tokens: 30}}}
    expect:
      - error.type == "budget_exceeded"
      - len(calls.think) == 2
  - name: cost counts
    mocks: {think: {text: ok, usage: {cost: 0.4}}}
    expect:
      - error.type == "budget_exceeded"
      - len(calls.think) == 3
---
flow:
  limits: {calls: 1}
  steps: [{call: a}, {call: b, fallback_on: [budget_exceeded], fallback: [{set: cheap}]}]
tests:
  - name: fallback_on can name a spent limit
    mocks: {a: {text: ok}}
    expect:
      - output == "cheap"
---
flow:
  limits: {calls: 2, on_exceed: ask}
  steps: [{id: each, foreach: [1, 2, 3, 4, 5], concurrency: 1, steps: [{call: a}]}]
tests:
  - name: each approval grants the same amount again
    mocks: {a: {text: ok}, limits: {answer: {approved: true}, delay: 1h}}
    expect:
      - run.status == "succeeded"
      - len(calls.a) == 5
      - run.elapsed == 2 * 3600
  - name: a refusal leaves the limit spent
    mocks: {a: {text: ok}, limits: {answer: {approved: false}}}
    expect:
      - error.type == "budget_exceeded"
      - len(calls.a) == 2
---
flow:
  limits: {timeout: 10m}
  steps:
    - {call: book, compensate: [{call: unbook}]}
    - {id: slow, wait: 1h, optional: true, fallback: [{call: never}]}
  finally: [{wait: 1h}, {call: tidy, text: "${{ error?.type }}"}]
tests:
  - name: clean-up runs to its end after the deadline
    mocks: {book: {text: ok}, unbook: {text: ok, delay: 1m}, tidy: {text: ok}}
    expect:
      - error.type == "budget_exceeded" && error.code == "timeout"
      - order == ["book", "unbook", "tidy"]
      - calls.tidy[0].text == "budget_exceeded"
      - run.elapsed == 71 * 60
---
flow:
  limits: {timeout: 10m}
  steps: [{wait: 6m}, {id: ok, ask: Go on?}, {id: more, wait: "${{ input.more }}"}]
tests:
  - name: time spent waiting for a person is not the run's
    input: {more: 3m}
    mocks: {ok: {answer: {approved: true}, delay: 2d}}
    expect:
      - run.status == "succeeded"
  - name: the run's clock goes on from where it stopped
    input: {more: 1h}
    mocks: {ok: {answer: {approved: true}, delay: 1h}}
    expect:
      - error.code == "timeout"
      - run.elapsed == 70 * 60
---
flow:
  limits: {calls: 2}
  steps: [{call: a}, {id: sub, flow: two}]
flows:
  - name: two
    steps: [{call: b}, {call: c}]
tests:
  - name: limits cover subflows
    mocks: {a: {text: ok}, b: {text: ok}}
    expect:
      - error.type == "budget_exceeded" && error.step == "sub.c"
---
flow:
  limits: {calls: 1}
  steps: [{id: work, plan: "${{ input.tasks }}", allow: [a]}]
tests:
  - name: limits cover plans
    input: {tasks: [{id: one, skill: a}, {id: two, skill: a, needs: [one]}]}
    mocks: {a: {text: ok}}
    expect:
      - error.type == "budget_exceeded" && error.step == "work.two"
---
flow:
  limits: {timeout: 10m, on_exceed: ask}
  steps: [{wait: 25m}]
tests:
  - name: each approval grants as long again
    mocks: {limits: {answer: {approved: true}}}
    expect:
      - run.status == "succeeded" && len(questions) == 2
  - name: a refusal of more time ends the run
    mocks: {limits: {answer: {approved: false}}}
    expect:
      - error.type == "budget_exceeded"
      - run.elapsed == 10 * 60
---
flow:
  limits: {calls: 2, on_exceed: ask}
  steps: [{foreach: [1, 2, 3, 4], steps: [{call: a}]}]
tests:
  - name: calls that reach a limit together share one approval
    mocks: {a: {text: ok}, limits: {answer: {approved: true}, delay: 1h}}
    expect:
      - run.status == "succeeded" && len(questions) == 1
