flow: planner.flow.yaml
mocks:
  price_goods: {output: {for: goods, cents: 900, grams: 350}, delay: 10s}
  price_parcel: {output: {for: a parcel, cents: 335}, delay: 10s}
  merge_quote: {output: {lines: [], cents: 2135}}
tests:
  - name: runs ready tasks together, and merges their answers
    input: {request: 1 mug and 1 lamp}
    mocks:
      plan_quote:
        output:
          tasks:
            - {id: mug, skill: price_goods, with: {item: mug, quantity: 1}}
            - {id: lamp, skill: price_goods, with: {item: lamp, quantity: 1}}
            - {id: post, skill: price_parcel, needs: [mug], with: {grams: {$from: mug, path: grams}}}
    expect:
      - map(calls.price_goods, .at) == [0, 0]
      - calls.price_parcel[0].at == 10
      - calls.price_parcel[0].with.grams == 350
      - sort(keys(calls.merge_quote[0].with.answers)) == ["lamp", "mug", "post"]
      - output.cents == 2135

  - name: starts no task of a plan that uses a skill outside allow
    input: {request: 1 mug}
    mocks:
      plan_quote:
        output:
          tasks:
            - {id: mug, skill: price_goods, with: {item: mug, quantity: 1}}
            - {id: again, skill: plan_quote, with: {request: 1 mug}}
    expect:
      - error.type == "invalid_plan"
      - order == ["planner"]

  - name: starts no task of a plan with a cycle
    input: {request: 1 mug}
    mocks:
      plan_quote:
        output:
          tasks:
            - {id: a, skill: price_parcel, needs: [b], with: {grams: 1}}
            - {id: b, skill: price_parcel, needs: [a], with: {grams: 1}}
    expect:
      - error.type == "invalid_plan"
      - order == ["planner"]
