# Values keep their type and spelling from step to step.
flow:
  steps:
    - {id: sent, call: relay, with: {v: "${{ input.v }}"}}
    - {id: both, parallel: [{id: kept, set: "${{ steps.sent.output.v }}"}]}
    - {id: each, foreach: ["${{ steps.both.output.kept }}"], steps: [{set: "${{ item }}"}]}
    - {id: rounds, max: 2, loop: [{id: last, set: "${{ previous.last?.output ?? steps.each.output[0] }}"}]}
    - {id: sub, flow: same, with: {v: "${{ steps.rounds.output }}"}}
  output: {v: "${{ steps.sub.output }}", text: "<${{ steps.sub.output }}>"}
flows:
  - name: same
    steps: [{set: "${{ input.v }}"}]
mocks:
  relay: {output: "${{ with }}"}
tests:
  - name: an integer past 2^53 passes through every kind of step
    input: {v: 9007199254740993}
    expect:
      - output.v == 9007199254740993
      - output.text == "<9007199254740993>"
  - name: a round million passes through every kind of step
    input: {v: 1000000}
    expect:
      - output.v == 1000000
      - output.text == "<1000000>"
  - name: a negative integer passes through every kind of step
    input: {v: -1}
    expect:
      - output.v == -1
      - output.text == "<-1>"
  - name: zero passes through every kind of step
    input: {v: 0}
    expect:
      - output.v == 0
      - output.text == "<0>"
  - name: a fraction passes through every kind of step
    input: {v: 0.1}
    expect:
      - output.v == 0.1
      - output.text == "<0.1>"
  - name: a price with many digits passes through every kind of step
    input: {v: 1234567.89}
    expect:
      - output.v == 1234567.89
      - output.text == "<1234567.89>"
  - name: false passes through every kind of step
    input: {v: false}
    expect:
      - output.v == false
      - output.text == "<false>"
  - name: empty text passes through every kind of step
    input: {v: ""}
    expect:
      - output.v == ""
      - output.text == "<>"
  - name: digits with a leading zero passes through every kind of step
    input: {v: "007"}
    expect:
      - output.v == "007"
      - output.text == "<007>"
  - name: text that looks like a fraction passes through every kind of step
    input: {v: "1.10"}
    expect:
      - output.v == "1.10"
      - output.text == "<1.10>"
  - name: text that looks like an exponent passes through every kind of step
    input: {v: "1e3"}
    expect:
      - output.v == "1e3"
      - output.text == "<1e3>"
  - name: a date passes through every kind of step
    input: {v: 2030-01-02}
    expect:
      - output.v == "2030-01-02"
      - output.text == "<2030-01-02>"
  - name: a time with an offset passes through every kind of step
    input: {v: 2030-01-02T03:04:05.000+02:00}
    expect:
      - output.v == "2030-01-02T03:04:05.000+02:00"
      - output.text == "<2030-01-02T03:04:05.000+02:00>"
  - name: Norway's code passes through every kind of step
    input: {v: NO}
    expect:
      - output.v == "NO"
      - output.text == "<NO>"
  - name: the word null passes through every kind of step
    input: {v: "null"}
    expect:
      - output.v == "null"
      - output.text == "<null>"
  - name: the word true passes through every kind of step
    input: {v: "true"}
    expect:
      - output.v == "true"
      - output.text == "<true>"
  - name: markup passes through every kind of step
    input: {v: "<a href=x>&amp;"}
    expect:
      - output.v == "<a href=x>&amp;"
      - output.text == "<<a href=x>&amp;>"
  - name: quotes, a backslash and line ends passes through every kind of step
    input: {v: " a\"b\\c\r\n"}
    expect:
      - output.v == " a\"b\\c\r\n"
      - output.text == "< a\"b\\c\r\n>"
  - name: text in other scripts passes through every kind of step
    input: {v: Zoë 日本語 🙂}
    expect:
      - output.v == "Zoë 日本語 🙂"
      - output.text == "<Zoë 日本語 🙂>"
  - name: an empty list passes through every kind of step
    input: {v: []}
    expect:
      - output.v == []
      - output.text == "<[]>"
  - name: an empty object passes through every kind of step
    input: {v: {}}
    expect:
      - output.v == {}
      - output.text == "<{}>"
  - name: a nested object passes through every kind of step
    input: {v: {a: [9007199254740993, null, "<"]}}
    expect:
      - 'output.v == {"a": [9007199254740993, nil, "<"]}'
      - output.text == "<{\"a\":[9007199254740993,null,\"<\"]}>"
---
flow:
  steps:
    - set: [No, yes, on, OFF, 2030-01-02, 12:30:45, "007", 1_000]
tests:
  - name: words and dates in a flow are text
    expect:
      - output == ["No", "yes", "on", "OFF", "2030-01-02", "12:30:45", "007", "1_000"]
---
flow:
  steps: [{set: {on: 1, no: 2, "007": 3, ключ: 4, a.b: 5}}]
tests:
  - name: keys keep their spelling
    expect:
      - 'output == {"on": 1, "no": 2, "007": 3, "ключ": 4, "a.b": 5}'
---
flow:
  steps:
    - {id: a, call: count}
    - set: ${{ steps.a.output.n + 1 }} ${{ steps.a.output.n * 1000000 }} ${{ steps.a.output.n % 7 }} ${{ ["a", "b"][steps.a.output.i] }}
tests:
  - name: an agent's integers stay integers in arithmetic
    mocks: {count: {output: {n: 1000000, i: 1}}}
    expect:
      - output == "1000001 1000000000000 1 b"
---
flow:
  steps: [{id: a, call: say}]
  output: ${{ [steps.a.output, steps.a.text] }}
tests:
  - name: an answer in text that looks like a number stays text
    mocks: {say: {text: "0042"}}
    expect:
      - output == ["0042", "0042"]
  - name: an answer in text that looks like JSON stays text
    mocks: {say: {text: '{"a": 1}'}}
    expect:
      - 'output == [''{"a": 1}'', ''{"a": 1}'']'
---
flow:
  steps:
    - id: each
      foreach: ${{ input.items }}
      concurrency: 1
      steps: [{call: send, with: {v: "${{ item }}"}}, {set: "${{ item }}"}]
tests:
  - name: no items give an empty list
    input: {items: []}
    expect:
      - output == [] && order == []
  - name: empty items are items
    input: {items: ["", 0, false, null, [], {}]}
    mocks: {send: {text: ok}}
    expect:
      - output == ["", 0, false, nil, [], {}]
      - map(calls.send, .with.v) == output
  - name: repeated items each run
    input: {items: [a, a, a]}
    mocks: {send: {text: ok}}
    expect:
      - order == ["each[0].send", "each[1].send", "each[2].send"]
  - name: items in any script are kept as they are
    input: {items: [é, "e\u0301", 日本語, שלום, 🙂, "a/b.c[0]"]}
    mocks: {send: {text: ok}}
    expect:
      - output == ["\u00e9", "e\u0301", "日本語", "שלום", "🙂", "a/b.c[0]"]
      - map(calls.send, .with.v) == output
  - name: a list inside the list is one item
    input: {items: [[1, 2], [3]]}
    mocks: {send: {text: ok}}
    expect:
      - output == [[1, 2], [3]]
---
flow:
  steps:
    - {id: big, set: "${{ map(1..40, repeat('é', 2000)) }}"}
    - {id: each, foreach: "${{ steps.big.output }}", steps: [{set: "${{ item }}"}]}
  output: ${{ [len(steps.each.output), steps.each.output == steps.big.output] }}
tests:
  - name: a large value reads like a small one
    expect:
      - output == [40, true]
