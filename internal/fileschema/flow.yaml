title: Reachflow flow
type: object
required: [reachflow, name, steps]
additionalProperties: false
patternProperties: {"^x-": {}}
properties:
  reachflow: {enum: [1, "1"], description: The language's version.}
  name: {type: string, pattern: "^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$"}
  description: {type: [string, "null"]}
  input: {$ref: "#/$defs/fields"}
  input_schema: {$ref: "#/$defs/schema"}
  output: {description: The run's result. By default the last step's output.}
  steps: {$ref: "#/$defs/steps"}
  finally: {$ref: "#/$defs/steps", description: "Steps that run last, however the run ends."}
  labels: {type: object, additionalProperties: {$ref: "#/$defs/text"}}
  defaults:
    type: object
    additionalProperties: false
    properties: {timeout: {$ref: "#/$defs/duration"}, retry: {$ref: "#/$defs/retry"}}
  limits:
    type: object
    additionalProperties: false
    properties:
      timeout: {$ref: "#/$defs/duration"}
      calls: {$ref: "#/$defs/count"}
      tokens: {$ref: "#/$defs/count"}
      cost: {type: number, exclusiveMinimum: 0}
      on_exceed: {enum: [fail, ask]}
  concurrency:
    type: object
    additionalProperties: false
    properties: {group: {$ref: "#/$defs/text"}, limit: {$ref: "#/$defs/count"}}
  schedule:
    type: array
    items:
      type: object
      required: [cron]
      additionalProperties: false
      properties: {cron: {type: string}, timezone: {type: string}, input: {type: object}}
  hooks:
    type: object
    additionalProperties:
      type: object
      required: [secret]
      additionalProperties: false
      properties:
        secret: {type: string}
        signature_header: {type: string}
        dedupe_header: {type: string}
        if: {$ref: "#/$defs/condition"}
        input: {}
$defs:
  condition: {type: [string, boolean]}
  steps: {type: array, minItems: 1, items: {$ref: "#/$defs/step"}}
  retry:
    anyOf:
      - $ref: "#/$defs/count"
      - type: object
        additionalProperties: false
        properties:
          attempts: {$ref: "#/$defs/count"}
          backoff: {$ref: "#/$defs/duration"}
          max_backoff: {$ref: "#/$defs/duration"}
          errors: {$ref: "#/$defs/words"}
  step:
    type: object
    additionalProperties: false
    patternProperties: {"^x-": {}}
    properties:
      call: {type: string, description: "SKILL or SKILL@VERSION."}
      with: {description: "The data for a call or a subflow, or the context of a question."}
      text: {$ref: "#/$defs/text"}
      files: {type: [string, array, object]}
      agent: {type: string, description: Pins one agent.}
      tags: {$ref: "#/$defs/words"}
      allow: {$ref: "#/$defs/words", description: "The skills, or globs, that a computed call or a plan may use."}
      ensemble: {$ref: "#/$defs/count", description: How many different agents get the call.}
      cache: {$ref: "#/$defs/duration"}
      idempotent: {type: boolean}
      read_only: {type: boolean}
      on_question: {anyOf: [{const: person}, {$ref: "#/$defs/steps"}]}
      max_questions: {type: integer, minimum: 0}
      set: {description: The step's output.}
      switch:
        type: array
        items:
          type: object
          required: [steps]
          additionalProperties: false
          properties: {when: {$ref: "#/$defs/condition"}, steps: {$ref: "#/$defs/steps"}}
      parallel: {$ref: "#/$defs/steps"}
      foreach: {type: [string, array]}
      as: {type: string}
      steps: {$ref: "#/$defs/steps"}
      loop: {$ref: "#/$defs/steps"}
      max: {$ref: "#/$defs/count"}
      until: {$ref: "#/$defs/condition"}
      stall: {$ref: "#/$defs/count"}
      flow: {type: string, description: "NAME or NAME@VERSION."}
      plan: {type: [string, array]}
      max_tasks: {$ref: "#/$defs/count"}
      ask: {$ref: "#/$defs/text"}
      form: {$ref: "#/$defs/fields"}
      from: {$ref: "#/$defs/words"}
      wait:
        anyOf:
          - type: string
          - {type: object, required: [event], additionalProperties: false, properties: {event: {$ref: "#/$defs/text"}}}
      fail: {$ref: "#/$defs/text"}
      code: {$ref: "#/$defs/text"}
      concurrency: {$ref: "#/$defs/count"}
      tolerate: {type: [integer, string], description: 'How many branches may fail, or a share like "5%".'}
      race: {$ref: "#/$defs/count", description: Ends at this many successes.}
      id: {type: string, pattern: "^[A-Za-z_][A-Za-z0-9_-]{0,63}$"}
      needs: {$ref: "#/$defs/words"}
      if: {$ref: "#/$defs/condition"}
      timeout: {$ref: "#/$defs/duration"}
      retry: {$ref: "#/$defs/retry"}
      output_schema: {$ref: "#/$defs/schema"}
      expect: {$ref: "#/$defs/condition"}
      fallback: {$ref: "#/$defs/steps"}
      fallback_on: {$ref: "#/$defs/words"}
      optional: {type: boolean}
      compensate: {$ref: "#/$defs/steps"}
