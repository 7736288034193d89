reachflow: 1
name: support-ticket
description: Answers a customer's message from the knowledge base, or opens a ticket for a person.
input:
  message: string
  order_id: string?
defaults:
  timeout: 10s
steps:
  - parallel:
      - id: intent
        call: detect_intent
        with:
          message: ${{ input.message }}
      - id: triage
        call: classify_ticket
        with:
          message: ${{ input.message }}

  - id: search
    if: not steps.intent.output.wants_person
    call: search_kb
    with:
      query: ${{ input.message }}
      category: ${{ steps.triage.output.category }}
    timeout: 5s
    retry: 2 # timeouts too, since the contract of search_kb says it is read-only
    fallback:
      - set: {articles: []}

  - id: articles
    set: ${{ steps.search.output?.articles ?? [] }}

  - id: handoff
    if: len(steps.articles.output) == 0
    steps:
      - id: reason
        switch:
          - when: steps.intent.output.wants_person
            steps:
              - set: The customer asked for a person.
          - when: steps.search.error != nil
            steps:
              - set: "The search failed: ${{ steps.search.error?.message }}"
          - steps:
              - set: No article answers the message.
      - id: ticket
        call: create_ticket
        with:
          reason: ${{ steps.reason.output }}
          message: ${{ input.message }}
          order_id: ${{ input.order_id ?? "" }}
          intent: ${{ steps.intent.output.intent }}
          category: ${{ steps.triage.output.category }}
          priority: ${{ steps.triage.output.priority }}

  - id: reply
    call: write_reply
    with:
      intent: ${{ steps.intent.output.intent }}
      articles: ${{ steps.articles.output }}
      order_id: ${{ input.order_id ?? "" }}
      ticket_id: ${{ steps.handoff.output?.id ?? "" }}

output:
  reply: ${{ steps.reply.output.reply }}
  intent: ${{ steps.intent.output.intent }}
  category: ${{ steps.triage.output.category }}
  priority: ${{ steps.triage.output.priority }}
  articles: ${{ map(steps.articles.output, .id) }}
  ticket: ${{ steps.handoff.output }}
