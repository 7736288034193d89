# Generated from the Go agent; samples/README.md has the command.
agent: ending-reader
url: http://127.0.0.1:9023/ending-reader
skills:
  - id: rate_review
    description: Votes on a review's sentiment.
    read_only: true
    version: v1
    input_schema:
      properties:
        review:
          type: string
      required:
        - review
      type: object
    output_schema:
      properties:
        evidence:
          description: The words that the vote rests on.
          type: string
        sentiment:
          enum:
            - positive
            - negative
            - neutral
          type: string
      required:
        - sentiment
        - evidence
      type: object
