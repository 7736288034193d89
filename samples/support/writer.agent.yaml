# Generated from the Go agent; samples/README.md has the command.
agent: writer
url: http://127.0.0.1:9001/writer
skills:
  - id: write_reply
    description: Writes a reply from articles, or from a ticket's id.
    read_only: true
    version: v1
    input_schema:
      properties:
        articles:
          items:
            properties:
              answer:
                type: string
              id:
                type: string
              score:
                type: number
              title:
                type: string
            required:
              - id
              - title
              - answer
            type: object
          type:
            - "null"
            - array
        intent:
          type: string
        order_id:
          type: string
        ticket_id:
          type: string
      required:
        - intent
        - articles
      type: object
    output_schema:
      properties:
        reply:
          type: string
      required:
        - reply
      type: object
