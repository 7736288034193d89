- name: a list gives its last step that ran
  flow: |
    steps:
      - {set: 1}
      - {id: unwanted, if: "false", set: 2}
  output: "1"
  statuses: {unwanted: skipped}
- name: a call gives its data, or else its text
  flow: |
    steps:
      - {id: a, call: echo, with: {n: 9007199254740993}}
      - {id: b, call: echo, text: "n is ${{ steps.a.output.n }}"}
    output: ${{ [steps.a.output, steps.a.text, steps.b.output, steps.b.text, steps.b.agent] }}
  output: '[{"n":9007199254740993},"","n is 9007199254740993","n is 9007199254740993","echo"]'
- name: data is never evaluated
  flow: |
    steps: [{set: "${{ input.text }}"}]
  input: {text: "${{ 1 + 1 }}"}
  output: '"${{ 1 + 1 }}"'
- name: the run can be read
  flow: |
    steps: [{set: "${{ [run.id, run.flow, run.version, run.namespace, run.caller] }}"}]
  output: '["r1","test",7,"ns","me"]'
- name: a switch takes the first case that holds
  flow: |
    steps:
      - switch:
          - {when: input.n > 5, steps: [{id: big, set: big}]}
          - {when: input.n > 1, steps: [{id: some, set: some}]}
          - steps: [{set: few}]
    output: ${{ [steps.big.status, steps.some.output] }}
  input: {n: 3}
  output: '["skipped","some"]'
- name: text is never true
  flow: |
    steps: [{id: a, if: input.answer, set: 1}]
  input: {answer: "true"}
  error: expression at a
- name: parallel steps start together, but for one that reads a sibling
  flow: |
    steps:
      - parallel:
          - {id: last, set: "${{ steps.slow.status }}"}
          - {id: slow, wait: 3s}
          - {id: quick, wait: 2s}
          - {id: after, needs: [quick], wait: 2s}
  output: '{"after":null,"last":"succeeded","quick":null,"slow":null}'
  takes: 4s
- name: a failed branch cancels the rest
  flow: |
    steps:
      - parallel:
          - {id: slow, wait: 1h}
          - steps: [{wait: 1s}, {id: bad, fail: no}]
  error: failed at bad
  takes: 1s
  statuses: {slow: canceled}
- name: foreach keeps the order of its items
  flow: |
    steps:
      - foreach: [3, 1, 2]
        as: n
        steps: [{wait: "${{ n }}s"}, {set: "${{ [index, n] }}"}]
  output: "[[0,3],[1,1],[2,2]]"
  takes: 3s
- name: foreach runs ten items at a time
  flow: |
    steps: [{foreach: "${{ 1..21 }}", steps: [{wait: 1s}]}]
  takes: 3s
- name: foreach of nothing is an empty list
  flow: |
    steps: [{foreach: "${{ [] }}", steps: [{call: a}]}]
  output: "[]"
  calls: ""
- name: foreach of nil is an error
  flow: |
    steps: [{id: each, foreach: "${{ input?.missing }}", steps: [{call: a}]}]
  error: expression at each
- name: a path names the item at each depth
  flow: |
    steps:
      - id: rows
        foreach: [[1]]
        as: row
        steps: [{id: cells, foreach: "${{ row }}", steps: [{id: send, call: a, text: x}]}]
  calls: rows[0].cells[0].send
- name: a computed skill must be allowed
  flow: |
    steps: [{id: a, call: "${{ input.skill }}", allow: [read_*]}]
  input: {skill: delete_all}
  error: denied at a
  calls: ""
- name: a wrong output fails the run
  flow: |
    steps: [{id: a, set: "${{ input.x }}"}]
    output: ${{ steps.a.output + 1 }}
  input: {x: text}
  error: expression at the end
