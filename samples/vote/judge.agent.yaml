# Generated from the Go agent; samples/README.md has the command.
agent: judge
url: http://127.0.0.1:9023/judge
skills:
  - id: judge_ballots
    description: Picks the ballot that accounts for the most words.
    read_only: true
    version: v1
    input_schema:
      properties:
        ballots:
          description: Null for a voter that failed.
          items:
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
            type:
              - "null"
              - object
          type:
            - "null"
            - array
      required:
        - ballots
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
