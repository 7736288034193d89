reachflow: 1
name: text-to-sql
description: Answers a question about the shop from its database.
input:
  question: string
defaults:
  timeout: 10s
steps:
  - id: report
    loop:
      - id: reading
        call: read_question
        with:
          question: ${{ input.question }}
          clarification: ${{ previous.clarify?.output?.answer ?? "" }}
      - id: clarify
        if: steps.reading.output.ask_back != "" && loop.round < 3 # the last round could not use an answer
        ask: ${{ steps.reading.output.ask_back }}
        form: {answer: string}
        timeout: 1h
      - set: ${{ steps.reading.output.report }}
    until: steps.reading.output.ask_back == ""
    max: 3

  - id: query
    loop:
      - id: draft
        call: write_sql
        with:
          report: ${{ steps.report.output }}
          objections: ${{ previous.review?.output?.objections ?? [] }}
      - id: review
        call: review_sql
        with:
          sql: ${{ steps.draft.output.sql }}
      - set: ${{ steps.draft.output.sql }}
    until: steps.review.output.approved
    max: 4
    stall: 2 # the same query twice: the writer is not listening

  - id: access
    call: check_access
    with:
      sql: ${{ steps.query.output }}
  - if: not steps.access.output.allowed
    fail: ${{ run.caller }} may not read the tables that this question needs.
    code: forbidden

  - id: result
    call: run_sql
    with:
      sql: ${{ steps.query.output }}
output:
  sql: ${{ steps.query.output }}
  rows: ${{ steps.result.output.rows }}
