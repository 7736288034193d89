reachflow: 1
name: refund
description: Refunds an order in three systems, and undoes what it did if one of them fails.
input:
  order_id: string
defaults:
  timeout: 10s
concurrency:
  group: refund-${{ input.order_id }}
  limit: 1
steps:
  - id: order
    call: find_order
    with:
      order_id: ${{ input.order_id }}

  - id: return
    call: book_return
    with: &refund
      order_id: ${{ input.order_id }}
      refund_id: ${{ run.id }}
    compensate:
      - call: cancel_return
        with: *refund

  - id: approval
    if: steps.order.output.cents > 10000
    ask: Refund ${{ steps.order.output.cents }} cents for order ${{ input.order_id }}?
    timeout: 3d

  - id: points
    call: revoke_points
    with: *refund
    compensate:
      - call: restore_points
        with: *refund

  - id: payment
    call: pay_refund
    with: *refund
    compensate:
      - call: recall_refund
        with: *refund
output:
  refunded_cents: ${{ steps.order.output.cents }}
labels:
  approval: ${{ steps.approval.status }}
