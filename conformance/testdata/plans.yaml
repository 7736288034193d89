# plan.
flow:
  steps:
    - {id: work, plan: "${{ input.tasks }}", allow: [read_*, merge], max_tasks: 3}
tests:
  - name: tasks run together, and $from takes an earlier output
    input:
      tasks:
        - {id: all, skill: merge, with: {deep: {$from: a, path: x.y}, list: [{$from: b}]}}
        - {id: a, skill: read_a}
        - {id: b, skill: read_b, text: hello}
    mocks: {read_a: {output: {x: {y: 7}}, delay: 2s}, read_b: {text: bee, delay: 2s}, merge: {text: merged}}
    expect:
      - 'output == {"a": {"x": {"y": 7}}, "b": "bee", "all": "merged"}'
      - 'calls.merge[0].with == {"deep": 7, "list": ["bee"]} && calls.merge[0].path == "work.all"'
      - calls.read_b[0].text == "hello"
      - run.elapsed == 2
  - name: needs orders tasks
    input: {tasks: [{id: a, skill: merge, needs: [b]}, {id: b, skill: merge}]}
    mocks: {merge: {text: ok}}
    expect:
      - order == ["work.b", "work.a"]
  - name: a plan holds no expressions
    input: {tasks: [{id: a, skill: merge, text: "${{ run.id }}", with: {v: "${{ input }}"}}]}
    mocks: {merge: {text: ok}}
    expect:
      - calls.merge[0].text == "$" + "{{ run.id }}" && calls.merge[0].with.v == "$" + "{{ input }}"
  - name: a task's output_schema holds
    input: {tasks: [{id: a, skill: merge, output_schema: {type: object, required: [n]}}]}
    mocks: {merge: {output: {m: 1}}}
    expect:
      - error.type == "invalid_output" && error.step == "work.a"
  - name: an empty plan gives an empty mapping
    input: {tasks: []}
    expect:
      - output == {}
  - name: a skill that is not allowed stops the plan before any task
    input: {tasks: [{id: a, skill: read_a}, {id: b, skill: delete_all}]}
    expect:
      - error.type == "invalid_plan" && error.message contains "delete_all" && order == []
  - name: a cycle stops the plan before any task
    input: {tasks: [{id: a, skill: merge}, {id: b, skill: merge, needs: [c]}, {id: c, skill: merge, with: {v: {$from: b}}}]}
    expect:
      - error.type == "invalid_plan" && order == []
  - name: too many tasks stop the plan before any task
    input: {tasks: [{id: a, skill: merge}, {id: b, skill: merge}, {id: c, skill: merge}, {id: d, skill: merge}]}
    expect:
      - error.type == "invalid_plan" && order == []
  - name: an id used twice is an invalid plan
    input: {tasks: [{id: a, skill: merge}, {id: a, skill: merge}]}
    expect:
      - error.type == "invalid_plan" && order == []
  - name: a need that names no task is an invalid plan
    input: {tasks: [{id: a, skill: merge, needs: [ghost]}]}
    expect:
      - error.type == "invalid_plan" && order == []
  - name: prose is an invalid plan
    input: {tasks: First I would look it up.}
    expect:
      - error.type == "invalid_plan"
---
flow:
  steps: [{id: work, plan: "${{ input.tasks }}", allow: [a], concurrency: 1, tolerate: 1}]
tests:
  - name: among ready tasks, a higher priority starts first
    input:
      tasks:
        - {id: low, skill: a}
        - {id: top, skill: a, priority: 9, needs: [mid]}
        - {id: mid, skill: a, priority: 5}
    mocks: {a: {text: ok}}
    expect:
      - order == ["work.mid", "work.top", "work.low"]
  - name: a plan tolerates as any fan-out does
    input: {tasks: [{id: one, skill: a}, {id: two, skill: a}]}
    mocks: {a: [{error: agent_error}, {text: ok}]}
    expect:
      - 'output == {"one": nil, "two": "ok"}'
---
flow:
  steps:
    - {id: secret, set: hidden}
    - {plan: "${{ input.tasks }}", allow: [a]}
tests:
  - name: a task cannot read the flow's steps
    input: {tasks: [{id: one, skill: a, with: {v: {$from: secret}}}]}
    expect:
      - error.type == "invalid_plan" && order == []
