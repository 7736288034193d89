flow: support.flow.yaml
mocks:
  detect_intent: {output: {intent: problem, wants_person: false}}
  classify_ticket: {output: {category: shipping, priority: normal}}
  search_kb: {output: {articles: []}}
  create_ticket: {output: {id: T-1, reason: any, message: any}}
  write_reply: {output: {reply: Thank you}}
tests:
  - name: answers from an article
    input: {message: My parcel is late}
    mocks:
      search_kb:
        output:
          articles: [{id: late, title: Late parcels, answer: Wait a day., score: 1}]
    expect:
      - calls.search_kb[0].with.category == "shipping"
      - output.articles == ["late"]
      - output.ticket == nil

  - name: hands over without a search when asked for a person
    input: {message: Let me speak to a human, order_id: A-1}
    mocks:
      detect_intent: {output: {intent: question, wants_person: true}}
    expect:
      - steps.search.status == "skipped"
      - calls.create_ticket[0].with.order_id == "A-1"
      - calls.write_reply[0].with.ticket_id == "T-1"

  - name: opens a ticket when no article matches
    input: {message: Do you sell cat food?}
    expect:
      - calls.create_ticket[0].with.reason == "No article answers the message."
      - output.ticket.id == "T-1"

  - name: opens a ticket when the search times out twice
    input: {message: My parcel is late}
    mocks:
      search_kb: {output: {articles: []}, delay: 1m}
    expect:
      - run.status == "succeeded"
      - len(calls.search_kb) == 2
      - calls.create_ticket[0].with.reason startsWith "The search failed"
