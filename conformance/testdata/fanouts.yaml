# What parallel, foreach, plan and ensemble share.
flow:
  steps: [{foreach: "${{ 1..21 }}", steps: [{wait: 1s}]}]
tests:
  - name: foreach runs ten items at a time
    expect:
      - run.elapsed == 3
---
flow:
  steps: [{foreach: [5, 1, 1, 1, 1], concurrency: 2, steps: [{wait: "${{ item }}s"}]}]
tests:
  - name: an item starts as soon as a place is free
    expect:
      - run.elapsed == 5
---
flow:
  x-nap: &nap {wait: 1s}
  steps:
    - parallel: [*nap, *nap, *nap, *nap, *nap, *nap, *nap, *nap, *nap, *nap, *nap, *nap]
    - {concurrency: 2, parallel: [*nap, *nap, *nap]}
tests:
  - name: parallel runs all at once, unless concurrency says otherwise
    expect:
      - run.elapsed == 3
---
flow:
  steps:
    - parallel:
        - {id: slow, wait: 1h}
        - {id: later, needs: [slow], call: never}
        - steps: [{wait: 1s}, {id: bad, fail: no}]
tests:
  - name: the first failure cancels the rest, and is the error
    expect:
      - error.type == "failed" && error.step == "bad"
      - steps.slow.status == "canceled" && order == []
      - run.elapsed == 1
---
flow:
  steps:
    - id: each
      foreach: ${{ input.items }}
      tolerate: 1
      concurrency: 1
      steps: [{id: bad, if: item < 0, fail: negative}, {set: "${{ item }}"}]
  output: ${{ [steps.each.output, map(steps.each.results, .status), steps.each.results[1].error?.message] }}
tests:
  - name: a tolerated failure leaves nil, and results tells why
    input: {items: [1, -2, 3]}
    expect:
      - output == [[1, nil, 3], ["succeeded", "failed", "succeeded"], "negative"]
  - name: one failure more fails the whole
    input: {items: [1, -2, -3, 4]}
    expect:
      - error.step == "each[2].bad"
---
flow:
  steps:
    - foreach: ${{ 1..input.of }}
      tolerate: 5%
      steps: [{if: item <= input.bad, fail: no}, {set: 1}]
tests:
  - name: a percentage is of all the branches
    input: {of: 40, bad: 2}
    expect:
      - 'count(output, # == nil) == 2'
  - name: a percentage rounds down
    input: {of: 39, bad: 2}
    expect:
      - error.type == "failed"
---
flow:
  steps:
    - tolerate: 1
      parallel:
        - {id: bad, fail: no}
        - {id: after, set: "${{ steps.bad.status }}"}
tests:
  - name: a step that waits for a tolerated failure still runs
    expect:
      - 'output == {"bad": nil, "after": "failed"}'
---
flow:
  steps: [{parallel: [{id: bad, fail: no, optional: true}, {id: good, steps: [{wait: 1s}, {set: 1}]}]}]
tests:
  - name: an optional branch's failure cancels nothing
    expect:
      - 'output == {"bad": nil, "good": 1}'
---
flow:
  steps:
    - {id: first, race: 2, parallel: [{id: a, call: a}, {id: b, call: b}, {id: c, call: c}]}
  output: ${{ [steps.first.output, steps.first.results.a.status] }}
tests:
  - name: a race ends at the Nth success, and cancels the rest
    mocks: {a: {text: a, delay: 1m}, b: {text: b, delay: 2s}, c: {text: c, delay: 1s}}
    expect:
      - 'output == [{"a": nil, "b": "b", "c": "c"}, "canceled"]'
      - run.elapsed == 2
  - name: a failure does not end a race that can still be won
    mocks: {a: {error: denied}, b: {text: b, delay: 2s}, c: {text: c, delay: 1s}}
    expect:
      - 'output == [{"a": nil, "b": "b", "c": "c"}, "failed"]'
  - name: a race that cannot be won fails at once, with the last error
    mocks: {a: {error: denied, delay: 1s}, b: {error: agent_error, delay: 2s}, c: {text: c, delay: 1m}}
    expect:
      - error.type == "agent_error" && error.step == "b"
      - run.elapsed == 2
---
flow:
  steps: [{race: 1, foreach: "${{ input.items }}", steps: [{set: "${{ item }}"}]}]
tests:
  - name: a race of nothing cannot be won
    input: {items: []}
    expect:
      - error.type == "invalid_input"
  - name: branches that end together give only N winners
    input: {items: [a, b, c]}
    expect:
      - 'count(output, # != nil) == 1 && len(output) == 3'
---
flow:
  steps: [{race: 1, concurrency: 1, foreach: [a, b, c], steps: [{call: ask_mirror, text: "${{ item }}"}]}]
tests:
  - name: a race run one at a time stops at its first success
    mocks: {ask_mirror: [{error: agent_error}, {text: found}]}
    expect:
      - output == [nil, "found", nil]
      - len(order) == 2
---
flow:
  steps: [{race: 1, parallel: [{id: idle, if: "false", set: 1}, {id: real, steps: [{wait: 1s}, {set: 2}]}]}]
tests:
  - name: a skipped branch wins no race
    expect:
      - 'output == {"idle": nil, "real": 2}'
---
flow:
  steps: [{race: 1, foreach: [1, 2], steps: [{if: item == 2, steps: [{wait: 1s}, {set: "${{ item }}"}]}]}]
tests:
  - name: an item whose steps were all skipped wins no race
    expect:
      - output == [nil, 2]
---
flow:
  steps: [{race: 1, parallel: [{id: bad, fail: no, optional: true}, {id: real, steps: [{wait: 1s}, {set: 2}]}]}]
tests:
  - name: an optional branch that failed wins no race
    expect:
      - 'output == {"bad": nil, "real": 2}'
---
flow:
  steps:
    - parallel:
        - {id: a, call: a, retry: {attempts: 3, backoff: 10s}}
        - {id: b, call: b, retry: {attempts: 3, backoff: 1s}}
        - {id: c, call: c}
tests:
  - name: retries under parallel are each branch's own
    mocks: {a: [{error: unreachable}, {text: a}], b: [{error: unreachable}, {error: unreachable}, {text: b}], c: {text: c}}
    expect:
      - 'output == {"a": "a", "b": "b", "c": "c"}'
      - map(calls.a, .attempt) == [1, 2] && map(calls.b, .attempt) == [1, 2, 3] && len(calls.c) == 1
      - run.elapsed == 10
  - name: a sibling's failure ends a backoff
    mocks: {a: {error: unreachable}, b: {error: unreachable}, c: {text: c}}
    expect:
      - error.step == "b" && steps.a.status == "canceled"
      - len(calls.a) == 1
      - run.elapsed == 3
---
flow:
  steps: [{id: each, foreach: "${{ 1..30 }}", tolerate: 100%, steps: [{call: a}, {wait: 1d}]}]
tests:
  - name: a cancel reaches every item, starts no more, and is not tolerated
    mocks: {a: {text: ok}}
    cancel_after: 1m
    expect:
      - run.status == "canceled" && len(order) == 10
      - run.elapsed == 60
---
flow:
  steps:
    - {id: vote, call: judge, ensemble: 3, tolerate: 1, text: Spam?}
  output: ${{ [steps.vote.output, majority(steps.vote.output).value, len(uniq(map(steps.vote.results, .agent)))] }}
tests:
  - name: an ensemble makes the same call to different agents
    mocks: {"vote[0]": {text: ham}, "vote[1]": {text: spam}, "vote[2]": {text: spam}}
    expect:
      - output == [["ham", "spam", "spam"], "spam", 3]
      - map(calls.judge, .text) == ["Spam?", "Spam?", "Spam?"]
  - name: an ensemble tolerates as any fan-out does
    mocks: {"vote[0]": {error: agent_error}, judge: {text: ham}}
    expect:
      - output[0] == [nil, "ham", "ham"]
  - name: each answer of an ensemble is retried by itself
    mocks: {"vote[1]": [{error: unreachable}, {text: ham}], judge: {text: ham}}
    expect:
      - output[0] == ["ham", "ham", "ham"] && len(calls.judge) == 4
  - name: an ensemble fails past what it tolerates
    mocks: {judge: {error: agent_error}}
    expect:
      - error.type == "agent_error"
---
flow:
  steps: [{id: vote, call: judge, ensemble: 3, race: 1}]
tests:
  - name: an ensemble can race
    mocks: {"vote[1]": {text: quick, delay: 1s}, judge: {text: slow, delay: 1m}}
    expect:
      - output == [nil, "quick", nil]
      - run.elapsed == 1
---
flow:
  steps: [{id: vote, call: judge, ensemble: 2, concurrency: 1, expect: "output[0] == output[1]"}]
tests:
  - name: an ensemble's expect reads the list of answers
    mocks: {judge: [{text: ham, delay: 1s}, {text: spam, delay: 1s}]}
    expect:
      - error.type == "invalid_output" && error.step == "vote"
      - run.elapsed == 2
