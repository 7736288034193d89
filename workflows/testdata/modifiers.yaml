- name: work that was not taken is retried, with a growing pause
  flow: |
    steps: [{call: a, text: "${{ step.attempt }}"}]
  failures: {a: [unreachable, rate_limited]}
  output: '"3"'
  takes: 3s
- name: work that may have been done is not sent again
  flow: |
    steps: [{call: pay}]
  failures: {pay: [timeout]}
  error: timeout at pay
  calls: pay
- name: unless it is idempotent
  flow: |
    steps: [{call: pay, idempotent: true}]
  failures: {pay: [timeout, outcome_unknown]}
  calls: pay pay pay
- name: or the author names the type
  flow: |
    steps: [{call: pay, retry: {attempts: 2, errors: [agent_error]}}]
  failures: {pay: [agent_error]}
  calls: pay pay
- name: wrong input is never retried
  flow: |
    steps: [{call: a, read_only: true}]
  failures: {a: [invalid_input]}
  error: invalid_input at a
  calls: a
- name: a skill that nobody has is retried, then fails
  flow: |
    steps: [{call: nobody}]
  error: no_agent at nobody
  takes: 3s
- name: a fallback reads the error, and the step keeps it
  flow: |
    steps:
      - id: a
        steps: [{id: inner, fail: out of stock, code: empty}]
        fallback: [{set: "${{ [error.type, error.code, error.message, error.step] }}"}]
    output: ${{ [steps.a.output, steps.a.status, steps.a.error.code] }}
  output: '[["failed","empty","out of stock","inner"],"succeeded","empty"]'
- name: fallback_on catches by code
  flow: |
    steps: [{fail: no, code: empty, fallback_on: [empty], fallback: [{set: 1}]}]
  output: "1"
- name: fallback_on lets other errors pass
  flow: |
    steps: [{id: a, fail: no, fallback_on: [timeout], fallback: [{set: 1}]}]
  error: failed at a
- name: a fallback that fails gives its own error
  flow: |
    steps: [{call: nobody, retry: 1, fallback: [{id: b, fail: neither}]}]
  error: failed at b
- name: an optional step's failure is only recorded
  flow: |
    steps: [{id: a, fail: no, optional: true}]
    output: ${{ [steps.a.status, steps.a.output, steps.a.error.message] }}
  output: '["failed",null,"no"]'
- name: a block's timeout cancels what is inside, and falls back
  flow: |
    steps:
      - timeout: 5s
        steps: [{id: slow, wait: 1h, optional: true, fallback: [{call: never}]}]
        fallback: [{set: "${{ error.type }}"}]
  output: '"timeout"'
  takes: 5s
  calls: ""
  statuses: {slow: canceled}
- name: a block's timeout covers its retries
  flow: |
    steps:
      - {id: block, timeout: 2500ms, retry: {attempts: 9, errors: [failed]}, steps: [{fail: no}]}
  error: timeout at block
  takes: 2500ms
- name: a cancel ends a backoff
  flow: |
    steps:
      - {call: a, retry: {attempts: 2, backoff: 1h}, optional: true, fallback: [{call: never}]}
      - {call: never}
  failures: {a: [unreachable]}
  cancel_at: 1m
  error: canceled at a
  takes: 1m
  calls: a
- name: a cancel reaches every item
  flow: |
    steps: [{id: each, foreach: "${{ 1..30 }}", steps: [{wait: 1d}]}]
  cancel_at: 1m
  error: canceled at each[0].wait
  statuses: {"each[9].wait": canceled, "each[10].wait": ""}
- name: an output that misses its schema is kept for the fallback
  flow: |
    steps:
      - call: a
        with: {n: one}
        output_schema: {type: object, properties: {n: {type: integer}}}
        fallback: [{set: "${{ [error.type, error.output, run.usage.calls] }}"}]
  output: '["invalid_output",{"n":"one"},1]'
