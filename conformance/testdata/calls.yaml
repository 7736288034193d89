# call, and the built-in skills.
flow:
  steps: [{id: a, call: a@v2, with: {n: "${{ 1 + 1 }}"}, text: "n is ${{ 2 }}"}]
  output: ${{ [steps.a.output, steps.a.text] }}
tests:
  - name: an agent gets with and text, and its data part is the output
    mocks: {a: {output: {ok: true}, text: fine}}
    expect:
      - 'calls.a[0].with == {"n": 2} && calls.a[0].text == "n is 2"'
      - 'output == [{"ok": true}, "fine"]'
  - name: with no data part, the output is the text
    mocks: {a: {text: fine}}
    expect:
      - output == ["fine", "fine"]
---
flow:
  steps: [{call: a, output_schema: {type: object, required: [n]}}]
tests:
  - name: with an output_schema, text is parsed as JSON
    mocks: {a: {text: '{"n": 1}'}}
    expect:
      - 'output == {"n": 1}'
  - name: Markdown fences are removed first
    mocks: {a: {text: "```json\n{\"n\": 1}\n```"}}
    expect:
      - 'output == {"n": 1}'
  - name: text that is no JSON is an invalid output
    mocks: {a: {text: Sorry.}}
    expect:
      - error.type == "invalid_output"
---
flow:
  steps: [{id: a, call: "${{ input.skill }}", allow: [read_*, sum]}]
tests:
  - name: a computed skill may match a glob
    input: {skill: read_mail}
    mocks: {read_mail: {text: ok}}
    expect:
      - len(calls.read_mail) == 1
  - name: a computed skill must be allowed
    input: {skill: summon}
    expect:
      - error.type == "denied" && order == []
---
flow:
  steps: [{id: a, call: a, agent: chosen}, {set: "${{ steps.a.agent }}"}]
tests:
  - name: agent pins one agent
    mocks: {a: {text: ok}}
    expect:
      - output == "chosen"
---
flow:
  steps:
    - {id: book, call: book, max_questions: 2, on_question: [{call: guess, text: "${{ question.text }}"}]}
tests:
  - name: steps answer an agent's question, in text if they give a string
    mocks: {book: [{question: Where to?}, {text: booked}], guess: {text: Oslo}}
    expect:
      - calls.guess[0].text == "Where to?" && calls.book[1].text == "Oslo"
      - output == "booked"
  - name: any other reply goes as data
    mocks: {book: [{question: Where to?}, {text: booked}], guess: {output: {city: Oslo}}}
    expect:
      - 'calls.book[1].with == {"city": "Oslo"}'
  - name: a question past max_questions is max_rounds
    mocks: {book: {question: Where to?}, guess: {text: Oslo}}
    expect:
      - error.type == "max_rounds" && len(calls.guess) == 2
---
flow:
  steps: [{call: book, on_question: [{call: guess}]}]
tests:
  - name: an agent may ask three times by default
    mocks: {book: {question: Where to?}, guess: {text: Oslo}}
    expect:
      - error.type == "max_rounds" && len(calls.guess) == 3
---
flow:
  steps: [{id: book, call: book, timeout: 1m}]
tests:
  - name: by default a person answers, in time that is not the call's
    mocks: {book: [{question: Where to?}, {answer: Oslo, delay: 1d}, {text: booked}]}
    expect:
      - output == "booked" && calls.book[1].text == "Oslo"
---
flow:
  steps:
    - foreach: ${{ input.asks }}
      concurrency: 1
      steps: [{wait: "${{ item.after }}"}, {call: look_up, read_only: true, cache: 1h, text: "${{ item.q }}"}]
tests:
  - name: cache reuses an answer to the same input only
    input: {asks: [{q: a, after: 1s}, {q: b, after: 1s}, {q: a, after: 1s}]}
    mocks: {look_up: [{text: one}, {text: two}, {text: three}]}
    expect:
      - output == ["one", "two", "one"]
  - name: a cached answer expires
    input: {asks: [{q: a, after: 1s}, {q: a, after: 2h}]}
    mocks: {look_up: [{text: one}, {text: two}]}
    expect:
      - output == ["one", "two"]
---
flow:
  steps:
    - {id: put, call: memory.put, with: {scope: "${{ input.scope }}", key: k, value: {n: 1}}}
    - {id: again, call: memory.put, with: {scope: "${{ input.scope }}", key: k, value: {n: 2}, if_version: 1}}
    - {id: get, call: memory.get, with: {scope: "${{ input.scope }}", key: k}}
    - {id: delete, call: memory.delete, with: {scope: "${{ input.scope }}", key: k}}
    - {id: gone, call: memory.get, with: {scope: "${{ input.scope }}", key: k}}
tests:
  - name: a run's memory keeps values by key and version
    input: {scope: run}
    expect:
      - steps.put.output.version == 1 && steps.again.output.version == 2
      - 'steps.get.output == {"found": true, "value": {"n": 2}, "version": 2}'
      - steps.delete.output.found && !steps.gone.output.found
  - name: so does a named space
    input: {scope: policies}
    expect:
      - 'steps.get.output.value == {"n": 2} && !steps.gone.output.found'
---
flow:
  steps:
    - {call: memory.put, with: {scope: run, key: k, value: 1, if_version: 0}}
    - {id: second, call: memory.put, with: {scope: run, key: k, value: 2, if_version: "${{ input.version }}"}}
tests:
  - name: if_version 0 only creates
    input: {version: 0}
    expect:
      - error.type == "conflict" && error.step == "second"
  - name: another version is a conflict
    input: {version: 5}
    expect:
      - error.type == "conflict"
---
flow:
  steps:
    - {call: memory.put, with: {scope: run, key: k, value: 1, ttl: 1h}}
    - {id: elsewhere, call: memory.get, with: {scope: notes, key: k}}
    - {wait: 59m}
    - {id: early, call: memory.get, with: {scope: run, key: k}}
    - {wait: 2m}
    - {id: late, call: memory.get, with: {scope: run, key: k}}
tests:
  - name: a value stays in its scope, until its ttl
    expect:
      - '[steps.elsewhere.output.found, steps.early.output.found, steps.late.output.found] == [false, true, false]'
---
flow:
  steps:
    - {call: memory.put, with: {scope: notes, key: a, value: Parcels ship on Monday}}
    - {call: memory.put, with: {scope: notes, key: b, value: Refunds take five days}}
    - {call: memory.search, with: {scope: notes, query: refunds, limit: 1}}
tests:
  - name: memory.search ranks by text
    expect:
      - map(output.items, .key) == ["b"] && output.items[0].relevance > 0
---
flow:
  steps: [{call: scan, files: ["${{ input.report }}"]}]
tests:
  - name: files go to the agent as references
    input: {report: {name: a.pdf, url: "https://example.com/a.pdf"}}
    mocks: {scan: {}}
    expect:
      - map(calls.scan[0].files, .url) == ["https://example.com/a.pdf"]
---
flow:
  steps: [{id: a, call: count, optional: true}, {call: charge}]
skills:
  - {id: count, output: {n: integer}, read_only: true, timeout: 2s}
  - {id: charge, idempotent: false}
tests:
  - name: a contract's timeout and promises hold for its calls
    mocks: {count: {output: {n: 1}, delay: 3s}, charge: {error: timeout}}
    expect:
      - steps.a.error.type == "timeout"
      - order == ["a", "a", "a", "charge"]
  - name: a contract's output schema has text parsed
    mocks: {count: {text: '{"n": 1}'}, charge: {}}
    expect:
      - 'steps.a.output == {"n": 1}'
  - name: an answer that breaks its contract is an invalid output
    mocks: {count: {output: {n: one}, off_contract: true}, charge: {}}
    expect:
      - steps.a.error.type == "invalid_output"
---
flow:
  steps:
    - {call: memory.put, with: {scope: conversation, key: name, value: "${{ run.conversation }}"}}
    - {call: memory.get, with: {scope: conversation, key: name}}
tests:
  - name: a conversation has a memory
    conversation: ticket-81
    expect:
      - output.value == "ticket-81"
