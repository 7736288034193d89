# Generated from the Go agent; samples/README.md has the command.
agent: order-desk
url: http://127.0.0.1:9024/order-desk
skills:
  - id: find_order
    description: Tells what an order cost.
    read_only: true
    version: v1
    input_schema:
      properties:
        order_id:
          type: string
      required:
        - order_id
      type: object
    output_schema:
      properties:
        cents:
          type: integer
      required:
        - cents
      type: object
  - id: book_return
    description: Marks an order as returned.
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
  - id: cancel_return
    description: Undoes book_return.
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
