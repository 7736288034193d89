flow: refund.flow.yaml
mocks:
  find_order:
    - {when: with.order_id == "large", output: {cents: 24000}}
    - {when: with.order_id == "small", output: {cents: 1800}}
  book_return: &done
    output: ${{ with }}
  cancel_return: *done
  revoke_points: *done
  restore_points: *done
  pay_refund: *done
  recall_refund: *done
tests:
  - name: refunds a small order without asking
    input: {order_id: small}
    expect:
      - output.refunded_cents == 1800
      - order == ["order", "return", "points", "payment"]
      - run.labels.approval == "skipped"

  - name: waits two days for an approval
    input: {order_id: large}
    mocks:
      approval: {answer: {approved: true}, delay: 2d}
    expect:
      - questions[0].text == "Refund 24000 cents for order large?"
      - calls.pay_refund[0].at == 2 * 24 * 3600
      - run.labels.approval == "succeeded"

  - name: cancels the return on a refusal
    input: {order_id: large}
    mocks:
      approval: {answer: {approved: false, comment: Worn out}}
    expect:
      - error.type == "rejected"
      - len(calls.cancel_return) == 1
      - steps.payment.status == "skipped"

  - name: cancels the return when nobody answers
    input: {order_id: large}
    expect:
      - error.type == "timeout"
      - calls.cancel_return[0].at == 3 * 24 * 3600

  - name: undoes the rest, latest first, when the payment is refused
    input: {order_id: small}
    mocks:
      pay_refund: {error: {type: agent_error, code: rejected}}
      restore_points:
        output: ${{ with }}
        delay: 1s
    expect:
      - error.step == "payment"
      - calls.restore_points[0].at < calls.cancel_return[0].at
      - len(calls.recall_refund) == 0

  - name: recalls a payment that may have been made
    input: {order_id: small}
    mocks:
      pay_refund: {error: outcome_unknown}
    expect:
      - run.status == "failed"
      - calls.recall_refund[0].with == calls.pay_refund[0].with
