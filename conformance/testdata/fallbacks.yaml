# fallback and optional.
flow:
  steps:
    - id: a
      steps: [{id: inner, fail: out of stock, code: empty}]
      fallback: [{set: "${{ [error.type, error.code, error.message, error.step, error.details, error.output] }}"}]
  output: ${{ [steps.a.output, steps.a.status, steps.a.error?.code] }}
tests:
  - name: a fallback reads the error, and the rescued step keeps it
    expect:
      - output == [["failed", "empty", "out of stock", "inner", nil, nil], "succeeded", "empty"]
---
flow:
  steps: [{call: a, fallback: [{call: b, text: "${{ error.agent }}"}]}]
tests:
  - name: a fallback runs only after the last attempt
    mocks: {a: {error: unreachable}, b: {text: spare}}
    expect:
      - order == ["a", "a", "a", "b"]
      - output == "spare"
  - name: a fallback does not run after a success
    mocks: {a: {text: ok}}
    expect:
      - order == ["a"]
  - name: an error names the agent
    mocks: {a: {error: agent_error}, b: {text: spare}}
    expect:
      - calls.b[0].text != ""
  - name: a fallback that fails gives its own error
    mocks: {a: {error: agent_error}, b: {error: denied}}
    expect:
      - error.type == "denied" && error.step == "b"
---
flow:
  steps:
    - steps: [{call: a}, {fail: no, code: "${{ input.code }}"}]
      fallback_on: [denied, empty]
      fallback: [{set: caught}]
tests:
  - name: fallback_on catches by type
    mocks: {a: {error: denied}}
    expect:
      - output == "caught"
  - name: fallback_on catches by code
    input: {code: empty}
    mocks: {a: {text: ok}}
    expect:
      - output == "caught"
  - name: fallback_on lets other errors pass
    input: {code: closed}
    mocks: {a: {text: ok}}
    expect:
      - error.code == "closed"
---
flow:
  steps:
    - fail: outer
      fallback:
        - {id: inner, fail: inner, fallback: [{set: "${{ error.message }}"}]}
        - set: ${{ [steps.inner.output, error.message] }}
tests:
  - name: each fallback reads its own error
    expect:
      - output == ["inner", "outer"]
---
flow:
  steps: [{set: "${{ input.order.id }}", fallback: [{set: "${{ error.type }}"}]}]
tests:
  - name: a fallback catches a failed expression
    input: {order: null}
    expect:
      - output == "expression"
---
flow:
  steps:
    - timeout: 5s
      steps: [{id: slow, wait: 1h, optional: true, fallback: [{call: never}]}]
      fallback: [{wait: 1m}, {set: "${{ error.type }}"}]
tests:
  - name: a block's timeout cancels what is inside, and does not bound its fallback
    expect:
      - output == "timeout" && steps.slow.status == "canceled"
      - run.elapsed == 65
---
flow:
  steps:
    - {id: a, fail: no, optional: true}
    - set: ${{ [steps.a.status, steps.a.output, steps.a.error?.message] }}
tests:
  - name: an optional step's failure is only recorded
    expect:
      - output == ["failed", nil, "no"]
---
flow:
  steps: [{set: 1}, {fail: no, optional: true}]
tests:
  - name: an optional step that failed is still the last that ran
    expect:
      - run.status == "succeeded" && output == nil
