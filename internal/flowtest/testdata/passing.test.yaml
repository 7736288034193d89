mocks:
  echo:
    output: ${{ with }}
tests:
  - name: a flow in a file meets the contract in an agent file
    flow: charge.flow.yaml
    input: {amount: 5}
    mocks:
      pay: {text: '{"receipt": "r"}'}
    expect:
      - 'calls.pay[0].with == {amount: 5, currency: "EUR"}'
      - ${{ output.receipt == "r" }}
      - run.usage.cost == 0.5 && steps.confirm.status == "skipped" && error == nil
  - name: input that misses its schema
    flow: charge.flow.yaml
    expect: [error.type == "invalid_input", len(calls.pay) == 0]
  - name: an answer off its contract
    flow: charge.flow.yaml
    input: {amount: 5}
    mocks:
      pay: {output: {}, off_contract: true}
    expect: [error.type == "invalid_output"]
  - name: subflows start in order, and a question in one stops the clock around it
    flow:
      steps:
        - id: all
          timeout: 1h
          foreach: [1, 2, 300, 4, 5]
          steps:
            - id: one
              flow: charge
              with:
                amount: ${{ item }}
    mocks:
      confirm: {answer: {approved: true}, delay: 3d}
      pay: {output: {receipt: any}}
      all[1].one.pay: {output: {receipt: second}}
    expect:
      - map(calls.pay, .with.amount) == [1, 2, 4, 5, 300]
      - output[1].receipt == "second" && output[0].receipt == "any"
      - steps["all[2].one.confirm"].answered_by == "finance"
      - run.elapsed == 3 * 86400
  - name: a slow mock times out, and the last of a list repeats
    flow:
      steps:
        - {call: slow, timeout: 10s, idempotent: true, retry: {attempts: 3, backoff: 1s}}
    mocks:
      slow: [{error: {type: agent_error, code: busy}}, {delay: 1m}]
    expect: [error.type == "timeout", steps.slow.attempts == 3, run.elapsed > 20, run.elapsed < 30]
  - name: delays decide a race
    flow:
      steps:
        - {id: vote, call: judge, ensemble: 3, race: 1}
    mocks:
      vote[2]: {text: quick, delay: 1s}
      judge: {text: slow, delay: 2s}
    expect:
      - output == [nil, nil, "quick"] && run.elapsed == 1
      - map(calls.judge, .agent) == ["mock-1", "mock-2", "mock-3"]
  - name: a cancel reaches a subflow, and compensates
    flow:
      steps:
        - {call: echo, compensate: [{id: undo, call: echo}]}
        - flow: nap
    flows:
      - {name: nap, steps: [{wait: 1d}], finally: [{id: wake, call: echo}]}
    cancel_after: 1h
    expect:
      - run.status == "canceled" && run.elapsed == 3600
      - len(order) == 3 && order[1] endsWith ".wake" && order[2] == "undo"
  - name: an event that never comes times out
    flow:
      steps:
        - {wait: {event: paid}, timeout: 7d}
    expect: [error.type == "timeout"]
  - name: a limit is raised once, and then refused
    flow:
      limits: {tokens: 10, on_exceed: ask}
      steps:
        - {foreach: [1, 2, 3], concurrency: 1, steps: [{call: think}]}
    mocks:
      think: {usage: {input_tokens: 10}}
      limits: [{answer: {approved: true}}, {answer: {approved: false}}]
    expect: [error.type == "budget_exceeded", len(calls.think) == 2, len(questions) == 2]
  - name: memory and the cache expire on virtual time
    flow:
      steps:
        - {call: memory.put, with: {scope: run, key: k, value: 1, ttl: 1h}}
        - {id: early, call: memory.get, with: {scope: run, key: k}}
        - {id: first, call: echo, read_only: true, cache: 1h}
        - {id: second, call: echo, read_only: true, cache: 1h}
        - wait: 2h
        - {id: third, call: echo, read_only: true, cache: 1h}
        - {id: late, call: memory.get, with: {scope: run, key: k}}
    expect:
      - steps.early.output.value == 1 && !steps.late.output.found
      - map(calls.echo, .path) == ["first", "third"]
  - name: a plan's tasks are mocked like steps
    flow:
      steps:
        - id: work
          allow: [echo]
          plan:
            - {id: b, skill: echo, with: {n: {$from: a, path: n}}}
            - {id: a, skill: echo, with: {n: 1}}
    expect:
      - order == ["work.a", "work.b"] && output.b.n == 1
  - name: over a thousand timers are due at once
    flow:
      steps:
        - foreach: ${{ 1..600 }}
          concurrency: 600
          steps: [{parallel: [{wait: 1s}, {wait: 1s}]}]
    expect:
      - len(output) == 600 && run.elapsed < 2
