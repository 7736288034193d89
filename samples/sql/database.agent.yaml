# Generated from the Go agent; samples/README.md has the command.
agent: database
url: http://127.0.0.1:9021/database
skills:
  - id: check_access
    description: Tells whether the caller may read all that a query does.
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
        allowed:
          type: boolean
      required:
        - allowed
      type: object
  - id: run_sql
    description: Runs one SELECT as the caller.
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
        rows:
          items:
            additionalProperties: true
            type:
              - "null"
              - object
          type:
            - "null"
            - array
      required:
        - rows
      type: object
