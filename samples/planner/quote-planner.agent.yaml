# Generated from the Go agent; samples/README.md has the command.
agent: quote-planner
url: http://127.0.0.1:9022/quote-planner
skills:
  - id: plan_quote
    description: Lists the tasks that price a request.
    read_only: true
    version: v1
    input_schema:
      properties:
        request:
          type: string
      required:
        - request
      type: object
    output_schema:
      properties:
        tasks:
          items:
            properties:
              id:
                type: string
              needs:
                items:
                  type: string
                type:
                  - "null"
                  - array
              skill:
                type: string
              with:
                additionalProperties: true
                type:
                  - "null"
                  - object
            required:
              - id
              - skill
              - with
            type: object
          type:
            - "null"
            - array
      required:
        - tasks
      type: object
  - id: merge_quote
    description: Adds up the answers of those tasks.
    read_only: true
    version: v1
    input_schema:
      properties:
        answers:
          additionalProperties:
            properties:
              cents:
                type: integer
              for:
                type: string
            required:
              - for
              - cents
            type: object
          description: By task id.
          type:
            - "null"
            - object
      required:
        - answers
      type: object
    output_schema:
      properties:
        cents:
          type: integer
        lines:
          items:
            properties:
              cents:
                type: integer
              for:
                type: string
            required:
              - for
              - cents
            type: object
          type:
            - "null"
            - array
      required:
        - lines
        - cents
      type: object
