flow: sql.flow.yaml
x-readings:
  - &clear {output: {report: {measure: revenue}, ask_back: ""}}
  - &vague {output: {report: {measure: revenue}, ask_back: Which measure?}}
mocks:
  read_question: *clear
  write_sql: {output: {sql: first}}
  review_sql: {output: {approved: true}}
  check_access: {output: {allowed: true}}
  run_sql: {output: {rows: [{revenue: 42}]}}
tests:
  - name: answers a clear question without asking
    input: {question: Total revenue}
    expect:
      - output.rows[0].revenue == 42
      - len(questions) == 0

  - name: asks what a vague question means
    input: {question: How did we do?}
    mocks:
      read_question: [*vague, *clear]
      clarify: {answer: {answer: revenue}}
    expect:
      - run.status == "succeeded"
      - questions[0].text == "Which measure?"
      - calls.read_question[1].with.clarification == "revenue"

  - name: gives up after two answers that do not help
    input: {question: How did we do?}
    mocks:
      read_question: *vague
      clarify: {answer: {answer: everything}}
    expect:
      - error.type == "max_rounds"
      - len(questions) == 2

  - name: runs the query that the reviewer approved
    input: {question: Total revenue}
    mocks:
      write_sql: [{output: {sql: first}}, {output: {sql: second}}]
      review_sql:
        - output: {approved: false, objections: [counts_canceled_orders]}
        - output: {approved: true}
    expect:
      - calls.write_sql[1].with.objections == ["counts_canceled_orders"]
      - calls.run_sql[0].with.sql == "second"

  - name: stops a writer that repeats itself
    input: {question: Total revenue}
    mocks:
      review_sql: {output: {approved: false, objections: [counts_canceled_orders]}}
    expect:
      - error.type == "stalled"
      - len(calls.write_sql) == 2

  - name: runs nothing for a caller without access
    input: {question: Total payroll}
    mocks:
      check_access: {output: {allowed: false}}
    expect:
      - error.code == "forbidden"
      - steps.result.status == "skipped"
