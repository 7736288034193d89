reachflow: 1
name: returns
description: Plans a return, as a replacement if the item is in stock and otherwise as a refund.
input:
  sku: string
  quantity: integer
steps:
  - id: plan
    call: plan_return
    with:
      sku: ${{ input.sku }}
      quantity: ${{ input.quantity }}
output: ${{ steps.plan.output }}
