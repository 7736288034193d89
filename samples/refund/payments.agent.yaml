# Generated from the Go agent; samples/README.md has the command.
agent: payments
url: http://127.0.0.1:9024/payments
skills:
  - id: pay_refund
    description: Pays an order's price back to its card.
    idempotent: true
    version: v1
    input_schema:
      properties:
        order_id:
          type: string
        refund_id:
          description: The same in every call of one refund.
          type: string
      required:
        - order_id
        - refund_id
      type: object
    output_schema:
      properties:
        order_id:
          type: string
        refund_id:
          description: The same in every call of one refund.
          type: string
      required:
        - order_id
        - refund_id
      type: object
  - id: recall_refund
    description: Undoes pay_refund.
    idempotent: true
    version: v1
    input_schema:
      properties:
        order_id:
          type: string
        refund_id:
          description: The same in every call of one refund.
          type: string
      required:
        - order_id
        - refund_id
      type: object
    output_schema:
      properties:
        order_id:
          type: string
        refund_id:
          description: The same in every call of one refund.
          type: string
      required:
        - order_id
        - refund_id
      type: object
