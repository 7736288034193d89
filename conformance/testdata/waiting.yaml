# ask, and wait for an event.
flow:
  steps:
    - {id: ok, ask: "Refund ${{ input.sum }}?", with: {sum: "${{ input.sum }}"}, fallback: [{set: rescued}]}
  output: ${{ [steps.ok.output, steps.ok.answered_by != nil] }}
tests:
  - name: an ask with no form is an approval
    input: {sum: 5}
    mocks: {ok: {answer: {approved: true, comment: fine}}}
    expect:
      - 'output == [{"approved": true, "comment": "fine"}, true]'
  - name: a refusal is rejected, which a fallback lets pass
    input: {sum: 5}
    mocks: {ok: {answer: {approved: false, comment: too much}}}
    expect:
      - error.type == "rejected" && error.message contains "too much"
---
flow:
  steps: [{id: ok, ask: Refund?, fallback_on: [rejected], fallback: [{set: "${{ error.output.comment }}"}]}]
tests:
  - name: fallback_on can name a refusal
    mocks: {ok: {answer: {approved: false, comment: too much}}}
    expect:
      - output == "too much"
---
flow:
  steps: [{id: q, ask: How many?, form: {n: integer, approved: "boolean?"}, timeout: 1d}]
tests:
  - name: with a form, the output is the answer, and nothing is a refusal
    mocks: {q: {answer: {n: 2, approved: false}, delay: 23h}}
    expect:
      - 'output == {"n": 2, "approved": false}'
  - name: a question's own timeout counts the wait
    mocks: {q: {answer: {n: 2}, delay: 25h}}
    expect:
      - error.type == "timeout" && error.step == "q"
      - run.elapsed == 24 * 3600
---
flow:
  steps: [{timeout: 1m, steps: [{id: ok, ask: Go on?}]}]
tests:
  - name: the timeout of a block around a question does not
    mocks: {ok: {answer: {approved: true}, delay: 7d}}
    expect:
      - run.status == "succeeded"
  - name: a cancel closes a question
    mocks: {ok: {answer: {approved: true}, delay: 7d}}
    cancel_after: 1h
    expect:
      - run.status == "canceled"
      - run.elapsed == 1 * 3600
---
flow:
  steps: [{id: paid, wait: {event: payment}, timeout: 7d}]
tests:
  - name: an event's payload is the output
    mocks: {paid: {event: {sum: 5}, delay: 3d}}
    expect:
      - 'output == {"sum": 5}'
      - run.elapsed == 72 * 3600
  - name: an event that does not come in time is a timeout
    mocks: {paid: {event: {sum: 5}, delay: 8d}}
    expect:
      - error.type == "timeout"
      - run.elapsed == 168 * 3600
---
flow:
  steps: [{max: 2, loop: [{id: next, wait: {event: tick}}]}]
tests:
  - name: each wait takes an event of its own
    mocks: {next: [{event: 1}, {event: 2}]}
    expect:
      - output == 2
---
flow:
  steps: [{id: ok, ask: "Refund ${{ 2 + 3 }}?", with: {order: 7}, from: [finance]}]
tests:
  - name: a question shows its text and context to those it is for
    mocks: {ok: {answer: {approved: true}, by: finance}}
    expect:
      - 'questions[0].text == "Refund 5?" && questions[0].with == {"order": 7} && questions[0].from == ["finance"]'
      - steps.ok.answered_by == "finance"
