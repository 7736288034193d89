# Generated from the Go agent; samples/README.md has the command.
agent: analyst
url: http://127.0.0.1:9021/analyst
skills:
  - id: read_question
    description: Tells what a question measures, or what to ask back.
    read_only: true
    version: v1
    input_schema:
      properties:
        clarification:
          type: string
        question:
          type: string
      required:
        - question
      type: object
    output_schema:
      properties:
        ask_back:
          description: Empty if the question is clear.
          type: string
        report:
          description: A guess, if there is something to ask back.
          properties:
            by:
              enum:
                - region
                - year
              type: string
            measure:
              enum:
                - revenue
                - units
                - payroll
              type: string
            year:
              type: integer
          required:
            - measure
          type: object
      required:
        - report
        - ask_back
      type: object
  - id: write_sql
    description: Writes a query, heeding a reviewer's objections.
    read_only: true
    version: v1
    input_schema:
      properties:
        objections:
          items:
            enum:
              - counts_canceled_orders
              - groups_are_unordered
            type: string
          type:
            - "null"
            - array
        report:
          properties:
            by:
              enum:
                - region
                - year
              type: string
            measure:
              enum:
                - revenue
                - units
                - payroll
              type: string
            year:
              type: integer
          required:
            - measure
          type: object
      required:
        - report
      type: object
    output_schema:
      properties:
        sql:
          type: string
      required:
        - sql
      type: object
