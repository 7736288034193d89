flow: returns.flow.yaml
tests:
  - name: gives the planner's answer
    input: {sku: MUG-1, quantity: 3}
    mocks:
      plan_return: {output: {action: replace, warehouse: west, checked_with: v2}}
    expect:
      - calls.plan_return[0].with == input
      - output.warehouse == "west"

  - name: fails on an action that the contract does not list
    input: {sku: MUG-1, quantity: 3}
    mocks:
      plan_return: {output: {action: shrug, checked_with: v2}, off_contract: true}
    expect:
      - error.type == "invalid_output"
