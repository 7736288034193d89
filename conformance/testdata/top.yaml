# The top level of a flow.
flow:
  steps:
    - {set: 1}
    - {set: 2}
    - {id: unwanted, if: "false", set: 3}
tests:
  - name: the default output is that of the last step that ran
    expect:
      - output == 2
      - steps.unwanted.status == "skipped"
---
flow:
  x-shared: &quick {timeout: 1s, retry: 1}
  description: Keys that start with x- hold anchors.
  steps:
    - <<: *quick
      call: a
      x-note: ignored here too
tests:
  - name: an anchor under an x- key can be merged into a step
    mocks: {a: {text: late, delay: 1m}}
    expect:
      - error.type == "timeout"
      - run.elapsed == 1
---
flow:
  input:
    message: string
    order_id: string?
    tags: string[]?
    tone: {enum: [plain, warm], default: plain}
  steps: [{set: "${{ [input.message, input.order_id, input.tags, input.tone] }}"}]
tests:
  - name: an optional field is nil, and a default is filled in
    input: {message: hi}
    expect:
      - output == ["hi", nil, nil, "plain"]
  - name: a given field wins over its default
    input: {message: hi, order_id: "7", tags: [a], tone: warm}
    expect:
      - output == ["hi", "7", ["a"], "warm"]
---
flow:
  input_schema:
    type: object
    properties: {n: {type: integer, minimum: 1}}
    required: [n]
  steps: [{id: a, set: "${{ input.n }}"}, {set: ignored}]
  output: {twice: "${{ steps.a.output * 2 }}"}
tests:
  - name: output replaces the last step's
    input: {n: 4}
    expect:
      - 'output == {"twice": 8}'
---
flow:
  input: {report: file}
  steps: [{set: "${{ input.report }}"}]
tests:
  - name: a file is a reference
    input: {report: {name: a.pdf, media_type: application/pdf, size: 3, url: "https://example.com/a.pdf"}}
    expect:
      - 'output == {"name": "a.pdf", "media_type": "application/pdf", "size": 3, "url": "https://example.com/a.pdf"}'
---
flow:
  steps: [{id: a, call: book, compensate: [{call: unbook}]}]
  output: ${{ steps.a.output + 1 }}
tests:
  - name: an output that cannot be computed fails the run, which is compensated
    mocks: {book: {output: {n: 1}}, unbook: {text: ok}}
    expect:
      - error.type == "expression"
      - order == ["a", "unbook"]
---
flow:
  steps: [{id: a, call: a}]
  labels:
    resolved_by: ${{ steps.a.output ?? "nobody" }}
    ended: ${{ run.status }}
tests:
  - name: labels are computed when the run ends
    mocks: {a: {text: person}}
    expect:
      - 'run.labels == {"resolved_by": "person", "ended": "succeeded"}'
  - name: a run that failed has labels too
    mocks: {a: {error: denied}}
    expect:
      - 'run.labels == {"resolved_by": "nobody", "ended": "failed"}'
---
flow:
  defaults: {timeout: 2s, retry: {attempts: 2, backoff: 5s}}
  steps:
    - {id: a, call: a, read_only: true, optional: true}
    - {id: b, call: b, read_only: true, optional: true, timeout: 3s, retry: 1}
    - {id: pause, wait: 1m}
tests:
  - name: defaults hold for every call that says nothing else, and for no other step
    mocks: {a: {text: late, delay: 1h}, b: {text: late, delay: 1h}}
    expect:
      - order == ["a", "a", "b"]
      - steps.pause.status == "succeeded"
      - run.elapsed == 72
---
flow:
  concurrency: {group: "customer-${{ input.id }}", limit: 1}
  steps: [{set: done}]
tests:
  - name: a run alone in its group starts at once
    input: {id: 7}
    expect:
      - output == "done"
      - run.elapsed == 0
---
flow:
  steps: [{wait: 500ms}, {wait: 30s}, {wait: 5m}, {wait: 2h}, {wait: 7d}]
tests:
  - name: durations have units from milliseconds to days
    expect:
      - run.elapsed == 612330.5
---
flow:
  steps:
    - {id: work, call: work}
    - {id: pause, wait: 1h}
  finally:
    - call: tidy
      with: {status: "${{ run.status }}", type: "${{ error?.type }}", did: "${{ steps.work.output }}"}
tests:
  - name: finally runs after a success, and leaves the output alone
    mocks: {work: {text: done}, tidy: {text: tidied}}
    expect:
      - 'calls.tidy[0].with == {"status": "succeeded", "type": nil, "did": "done"}'
      - output == nil
  - name: finally runs after a failure, and does not rescue the run
    mocks: {work: {error: agent_error}, tidy: {text: tidied}}
    expect:
      - 'calls.tidy[0].with == {"status": "failed", "type": "agent_error", "did": nil}'
      - error.type == "agent_error"
  - name: finally runs after a cancel
    mocks: {work: {text: done}, tidy: {text: tidied, delay: 5s}}
    cancel_after: 1m
    expect:
      - 'calls.tidy[0].with == {"status": "canceled", "type": "canceled", "did": "done"}'
      - run.status == "canceled"
      - run.elapsed == 65
  - name: a finally that fails, fails a run that had succeeded
    mocks: {work: {text: done}, tidy: {error: agent_error}}
    expect:
      - error.step == "tidy"
  - name: a finally that fails does not hide the first error
    mocks: {work: {error: denied}, tidy: {error: agent_error}}
    expect:
      - error.type == "denied"
      - map(run.cleanup_errors, .step) == ["tidy"]
---
flow:
  input: {n: integer}
  steps: [{call: a}]
tests:
  - name: input of the wrong type starts no step
    input: {n: one}
    expect:
      - error.type == "invalid_input" && order == []
  - name: nor does input that lacks a field
    input: {}
    expect:
      - error.type == "invalid_input" && order == []
