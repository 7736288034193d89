# flow.
flow:
  steps: [{id: sub, flow: double, with: {n: "${{ input.n }}"}}]
flows:
  - name: double
    input: {n: integer, by: {type: integer, default: 2}}
    steps: [{call: note}]
    output: ${{ [input.n * input.by, run.flow] }}
tests:
  - name: a subflow takes with as its input, and gives its output
    input: {n: 4}
    mocks: {note: {text: ok}}
    expect:
      - output == [8, "double"]
      - order == ["sub.note"]
  - name: a subflow's input is checked
    input: {n: four}
    expect:
      - error.type == "invalid_input" && error.step == "sub" && order == []
---
flow:
  steps:
    - id: sub
      flow: saga
      compensate: [{call: undo_all}]
      fallback: [{call: rescue, text: "${{ error.step }}"}]
    - call: last
flows:
  - name: saga
    steps: [{call: book, compensate: [{call: unbook}]}, {call: pay}]
    finally: [{call: tidy}]
tests:
  - name: a subflow that fails is compensated and tidied before its step's fallback
    mocks: {book: {}, pay: {error: agent_error}, unbook: {}, tidy: {}, rescue: {}, last: {}}
    expect:
      - order == ["sub.book", "sub.pay", "sub.unbook", "sub.tidy", "rescue", "last"]
      - calls.rescue[0].text == "sub.pay"
  - name: a subflow that succeeded is undone only by its own step's compensate
    mocks: {book: {}, pay: {}, tidy: {}, last: {error: agent_error}, undo_all: {}}
    expect:
      - order == ["sub.book", "sub.pay", "sub.tidy", "last", "undo_all"]
  - name: a cancel reaches a subflow, which cleans up
    mocks: {book: {}, pay: {text: ok, delay: 2m}, unbook: {}, tidy: {}}
    cancel_after: 1m
    expect:
      - order == ["sub.book", "sub.pay", "sub.unbook", "sub.tidy"]
      - run.status == "canceled"
---
flow:
  steps: [{id: sub, flow: slow, timeout: 1m}]
flows:
  - name: slow
    steps: [{id: ok, ask: Go on?}, {wait: 1h}]
    finally: [{call: tidy}]
tests:
  - name: a step's timeout bounds its subflow, but for the wait for a person
    mocks: {ok: {answer: {approved: true}, delay: 1h}, tidy: {text: ok}}
    expect:
      - error.type == "timeout" && error.step == "sub"
      - order == ["sub.tidy"]
      - run.elapsed == 61 * 60
---
flow:
  steps: [{id: sub, flow: thrifty, optional: true}, {call: a}]
flows:
  - name: thrifty
    limits: {calls: 1}
    steps: [{call: a}, {call: b}]
tests:
  - name: a subflow's own limits hold inside it only
    mocks: {a: {text: ok}}
    expect:
      - steps.sub.error.type == "budget_exceeded"
      - run.status == "succeeded" && run.usage.calls == 2
---
flow:
  steps: [{id: each, foreach: [1, 2], steps: [{id: sub, flow: keyed}]}]
  output: ${{ len(uniq(steps.each.output)) }}
flows:
  - name: keyed
    steps: [{set: "${{ step.key }}"}]
tests:
  - name: each item's subflow has keys of its own
    expect:
      - output == 2
---
flows:
  - {name: work, steps: [{call: book, idempotent: true}], finally: [{call: tidy, idempotent: true}]}
flow:
  steps:
    - {flow: work, retry: 2, expect: output == "good", compensate: [{call: undo}]}
tests:
  - name: a subflow whose finally fails is undone by its step
    mocks: {book: {text: good}, tidy: {error: denied}, undo: {}}
    expect:
      - order == ["work.book", "work.tidy", "undo"]
  - name: a subflow that misses expect is undone before it is retried
    mocks: {book: [{text: bad}, {text: good}], tidy: {}, undo: {}}
    expect:
      - order == ["work.book", "work.tidy", "undo", "work.book", "work.tidy"]
      - run.status == "succeeded"
