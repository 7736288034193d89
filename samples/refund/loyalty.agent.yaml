# Generated from the Go agent; samples/README.md has the command.
agent: loyalty
url: http://127.0.0.1:9024/loyalty
skills:
  - id: revoke_points
    description: Takes back the points that an order earned.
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
  - id: restore_points
    description: Undoes revoke_points.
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
