# Generated from the Go agent; samples/README.md has the command.
agent: classifier
url: http://127.0.0.1:9001/classifier
skills:
  - id: classify_ticket
    description: Gives a message a category and a priority.
    read_only: true
    version: v1
    input_schema:
      properties:
        message:
          type: string
      required:
        - message
      type: object
    output_schema:
      properties:
        category:
          enum:
            - billing
            - returns
            - shipping
            - account
            - other
          type: string
        priority:
          enum:
            - high
            - normal
          type: string
      required:
        - category
        - priority
      type: object
