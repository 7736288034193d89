# Generated from the Go agent; samples/README.md has the command.
agent: intent
url: http://127.0.0.1:9001/intent
skills:
  - id: detect_intent
    description: Names the intent of a message, and whether it asks for a person.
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
        intent:
          enum:
            - refund
            - cancel
            - problem
            - question
          type: string
        wants_person:
          type: boolean
      required:
        - intent
        - wants_person
      type: object
