# Generated from the Go agent; samples/README.md has the command.
agent: reviewer
url: http://127.0.0.1:9021/reviewer
skills:
  - id: review_sql
    description: Lists what is wrong with a query.
    read_only: true
    version: v1
    input_schema:
      properties:
        sql:
          type: string
      required:
        - sql
      type: object
    output_schema:
      properties:
        approved:
          type: boolean
        objections:
          items:
            enum:
              - counts_canceled_orders
              - groups_are_unordered
            type: string
          type:
            - "null"
            - array
      required:
        - approved
      type: object
