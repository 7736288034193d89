reachflow: 1
name: quote
description: Prices a shopping request by running the tasks that a planner lists.
input:
  request: string
limits: {timeout: 1m, calls: 50}
steps:
  - id: planner
    call: plan_quote
    with:
      request: ${{ input.request }}

  - id: work
    plan: ${{ steps.planner.output.tasks ?? [] }}
    allow: [price_*]
    max_tasks: 20
    concurrency: 5

  - call: merge_quote
    with:
      answers: ${{ steps.work.output }}
