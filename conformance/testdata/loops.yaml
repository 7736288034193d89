# loop.
flow:
  steps:
    - id: rounds
      max: 3
      until: steps.review.output.good
      loop:
        - {id: draft, call: write, with: {round: "${{ loop.round }}", notes: "${{ previous.review?.output?.notes }}"}}
        - {id: review, call: review}
tests:
  - name: until is tested after each round, and previous holds the round before
    mocks: {write: {text: draft}, review: [{output: {good: false, notes: shorter}}, {output: {good: true}}]}
    expect:
      - 'map(calls.write, .with) == [{"round": 1, "notes": nil}, {"round": 2, "notes": "shorter"}]'
      - order == ["rounds[1].draft", "rounds[1].review", "rounds[2].draft", "rounds[2].review"]
      - 'output == {"good": true}'
  - name: until may be met in the last round
    mocks: {write: {text: draft}, review: [{output: {good: false}}, {output: {good: false}}, {output: {good: true}}]}
    expect:
      - run.status == "succeeded"
  - name: reaching max with until unmet is max_rounds
    mocks: {write: {text: draft}, review: {output: {good: false}}}
    expect:
      - error.type == "max_rounds" && error.step == "rounds"
      - len(calls.write) == 3
  - name: a failed round ends the loop
    mocks: {write: [{text: draft}, {error: agent_error}], review: {output: {good: false}}}
    expect:
      - error.step == "rounds[2].draft"
---
flow:
  steps: [{max: 4, until: "true", loop: [{set: "${{ loop.round }}"}]}]
tests:
  - name: a loop runs at least once
    expect:
      - output == 1
---
flow:
  steps: [{max: 4, loop: [{id: sum, set: "${{ (previous.sum?.output ?? 0) + loop.round }}"}]}]
tests:
  - name: with no until, a loop ends well after max rounds
    expect:
      - output == 10
---
flow:
  steps:
    - {max: 2, until: "false", loop: [{set: "draft ${{ loop.round }}"}], fallback: [{set: "${{ error.output }}"}]}
tests:
  - name: a fallback can settle for the last round's output
    expect:
      - output == "draft 2"
---
flow:
  steps: [{id: rounds, max: 6, stall: 3, loop: [{call: a}]}]
tests:
  - name: stall fails after so many equal outputs in a row
    mocks: {a: [{text: x}, {text: y}]}
    expect:
      - error.type == "stalled" && error.step == "rounds"
      - len(calls.a) == 4
  - name: equal outputs that are not in a row are no stall
    mocks: {a: [{text: x}, {text: x}, {text: y}, {text: x}, {text: x}, {text: y}]}
    expect:
      - output == "y"
  - name: the order of an object's keys is no change
    mocks: {a: [{output: {p: 1, q: 2}}, {output: {q: 2, p: 1}}, {output: {p: 1, q: 2}}]}
    expect:
      - error.type == "stalled" && len(calls.a) == 3
---
flow:
  steps:
    - max: 2
      loop:
        - id: outer
          set: ${{ loop.round }}
        - id: inner
          max: 2
          loop:
            - id: mark
              call: mark
              with: {at: "${{ [steps.outer.output, loop.round, previous.outer?.output, previous.mark?.output] }}"}
        - set: ${{ loop.round }}
tests:
  - name: in nested loops, previous follows the loop that owns the step
    mocks: {mark: [{text: a}, {text: b}, {text: c}, {text: d}]}
    expect:
      - map(calls.mark, .with.at) == [[1, 1, nil, nil], [1, 2, nil, "a"], [2, 1, 1, nil], [2, 2, 1, "c"]]
      - output == 2
---
flow:
  steps:
    - max: 3
      loop:
        - {id: first, if: loop.round == 1, set: once}
        - set: ${{ [steps.first.output, previous.first?.status] }}
tests:
  - name: a round does not see what an earlier one left
    expect:
      - output == [nil, "skipped"]
---
flow:
  steps:
    - foreach: [1, 3, 2]
      steps:
        - max: 5
          until: loop.round == item
          loop: [{wait: 1s}, {id: sum, set: "${{ (previous.sum?.output ?? 0) + item }}"}]
tests:
  - name: loops that run side by side keep their own rounds
    expect:
      - output == [1, 9, 4]
      - run.elapsed == 3
---
flow:
  steps:
    - max: 2
      loop:
        - id: each
          foreach: [1, 2]
          steps: [{set: "${{ item * loop.round + (previous.each?.output?.[index] ?? 0) }}"}]
tests:
  - name: a foreach inside a loop reads the round
    expect:
      - output == [3, 6]
