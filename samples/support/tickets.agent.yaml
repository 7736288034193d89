# Generated from the Go agent; samples/README.md has the command.
agent: tickets
url: http://127.0.0.1:9001/tickets
skills:
  - id: create_ticket
    description: Opens a ticket, once for each operation.
    idempotent: true
    version: v1
    input_schema:
      properties:
        category:
          type: string
        intent:
          type: string
        message:
          type: string
        order_id:
          type: string
        priority:
          type: string
        reason:
          type: string
      required:
        - reason
        - message
      type: object
    output_schema:
      properties:
        category:
          type: string
        id:
          type: string
        intent:
          type: string
        message:
          type: string
        order_id:
          type: string
        priority:
          type: string
        reason:
          type: string
      required:
        - id
        - reason
        - message
      type: object
  - id: get_ticket
    description: Reads a ticket.
    read_only: true
    version: v1
    input_schema:
      properties:
        id:
          type: string
      required:
        - id
      type: object
    output_schema:
      properties:
        category:
          type: string
        id:
          type: string
        intent:
          type: string
        message:
          type: string
        order_id:
          type: string
        priority:
          type: string
        reason:
          type: string
      required:
        - id
        - reason
        - message
      type: object
