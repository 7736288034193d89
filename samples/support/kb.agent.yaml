# Generated from the Go agent; samples/README.md has the command.
agent: kb
url: http://127.0.0.1:9001/kb
skills:
  - id: search_kb
    description: Finds the articles that best answer a query.
    read_only: true
    version: v1
    input_schema:
      properties:
        category:
          type: string
        query:
          type: string
      required:
        - query
      type: object
    output_schema:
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
      required:
        - articles
      type: object
