# The order of steps, and the kinds that only steer it.
flow:
  steps: [{call: a}, {call: b}, {call: c}]
tests:
  - name: a list runs top to bottom
    mocks: {a: {text: one}, b: {text: two}, c: {text: three}}
    expect:
      - order == ["a", "b", "c"]
      - output == "three"
  - name: a failure ends the list
    mocks: {a: {text: one}, b: {error: agent_error}}
    expect:
      - order == ["a", "b"]
      - run.status == "failed" && error.step == "b"
---
flow:
  steps:
    - parallel:
        - {id: last, set: "${{ steps.slow.status }}"}
        - {id: slow, wait: 3s}
        - {id: quick, wait: 2s}
        - {id: after, needs: [quick], wait: 2s}
tests:
  - name: parallel steps start together, but for one that reads or needs a sibling
    expect:
      - 'output == {"after": nil, "last": "succeeded", "quick": nil, "slow": nil}'
      - run.elapsed == 4
---
flow:
  steps:
    - parallel:
        - {id: reader, steps: [{set: "${{ steps.deep.output }}"}]}
        - {steps: [{wait: 1s}, {id: deep, set: 5}]}
tests:
  - name: a step waits for the sibling that holds what it reads
    expect:
      - 'output == {"reader": 5}'
---
flow:
  steps:
    - parallel:
        - {id: idle, if: "false", wait: 1h}
        - {id: after, needs: [idle], set: ran}
tests:
  - name: a skipped step holds nothing back
    expect:
      - 'output == {"idle": nil, "after": "ran"}'
      - run.elapsed == 0
---
flow:
  steps:
    - id: rows
      foreach: [[a, b], [], [c]]
      as: row
      concurrency: 1
      steps:
        - id: cells
          foreach: ${{ row }}
          concurrency: 1
          steps: [{call: send}, {set: "${{ index }}${{ item }}${{ len(row) }}"}]
        - set: ${{ [index, steps.cells.output] }}
tests:
  - name: a path names the item at each depth, and an inner index leaves the outer alone
    mocks: {send: {text: ok}}
    expect:
      - order == ["rows[0].cells[0].send", "rows[0].cells[1].send", "rows[2].cells[0].send"]
      - output == [[0, ["0a2", "1b2"]], [1, []], [2, ["0c1"]]]
---
flow:
  steps:
    - foreach: [3, 1, 2]
      steps:
        - {id: own, set: "${{ item }}"}
        - {wait: "${{ item }}s"}
        - {set: "${{ steps.own.output }}"}
tests:
  - name: each item has its own steps, and outputs come in input order
    expect:
      - output == [3, 1, 2]
      - run.elapsed == 3
---
flow:
  steps: [{id: each, foreach: "${{ input.items }}", steps: [{set: 1}]}]
tests:
  - name: foreach of nil is an error
    input: {items: null}
    expect:
      - error.type == "expression" && error.step == "each"
  - name: foreach of text is an error
    input: {items: abc}
    expect:
      - error.type == "expression" && error.step == "each"
---
flow:
  steps:
    - switch:
        - {when: input.n > 5, steps: [{id: big, set: big}]}
        - {when: input.n > 1, steps: [{id: some, set: some}]}
        - steps: [{set: few}]
    - set: ${{ [steps.big.status, steps.some.output] }}
tests:
  - name: a switch takes only the first case that holds
    input: {n: 9}
    expect:
      - output == ["succeeded", nil]
  - name: a step in a case not taken is skipped
    input: {n: 3}
    expect:
      - output == ["skipped", "some"]
---
flow:
  steps:
    - {id: open, switch: [{when: input.n > 5, steps: [{set: big}]}]}
    - {id: closed, switch: [{when: input.n > 5, steps: [{set: big}]}, {steps: [{set: 1}, {set: other}]}]}
tests:
  - name: with no case that holds, the last gives the output, or else it is nil
    input: {n: 0}
    expect:
      - steps.open.status == "succeeded" && steps.open.output == nil
      - output == "other"
---
flow:
  steps: [{id: stop, fail: "Order ${{ input.id }} is closed", code: closed}]
tests:
  - name: fail gives its message and code
    input: {id: 7}
    expect:
      - '[error.type, error.code, error.message, error.step] == ["failed", "closed", "Order 7 is closed", "stop"]'
---
flow:
  steps: [{id: a, if: input.order != nil, call: a, text: "${{ input.order.id }}"}]
tests:
  - name: if is evaluated before the step's inputs
    input: {order: null}
    expect:
      - run.status == "succeeded" && steps.a.status == "skipped"
---
flow:
  steps:
    - {if: input.go, steps: [{call: a}, {set: inner}]}
tests:
  - name: a group gives its last output
    input: {go: true}
    mocks: {a: {text: ok}}
    expect:
      - output == "inner"
  - name: a modifier covers all of a group
    input: {go: false}
    expect:
      - output == nil && order == []
