title: Reachflow flow tests
type: object
required: [tests]
additionalProperties: false
patternProperties: {"^x-": {}}
properties:
  flow: {$ref: "#/$defs/flow"}
  flows: {type: array, items: {$ref: "#/$defs/flow"}}
  skills: {$ref: "#/$defs/skills"}
  mocks: {$ref: "#/$defs/mocks"}
  tests:
    type: array
    items:
      type: object
      required: [name, expect]
      additionalProperties: false
      patternProperties: {"^x-": {}}
      properties:
        name: {$ref: "#/$defs/text"}
        flow: {$ref: "#/$defs/flow"}
        flows: {type: array, items: {$ref: "#/$defs/flow"}}
        skills: {$ref: "#/$defs/skills"}
        mocks: {$ref: "#/$defs/mocks"}
        input: {}
        conversation: {$ref: "#/$defs/text"}
        cancel_after: {$ref: "#/$defs/duration"}
        expect: {$ref: "#/$defs/words"}
$defs:
  flow: {type: [string, object], description: "A path, or the flow itself."}
  mocks:
    type: object
    description: "By step path, step id or skill."
    additionalProperties: {anyOf: [{$ref: "#/$defs/mock"}, {type: array, items: {$ref: "#/$defs/mock"}}]}
  mock:
    type: [object, "null"]
    additionalProperties: false
    patternProperties: {"^x-": {}}
    properties:
      output: {}
      text: {$ref: "#/$defs/text"}
      files: {}
      error: {type: [string, object]}
      question: {type: [string, object]}
      answer: {}
      event: {}
      by: {type: string}
      delay: {$ref: "#/$defs/duration"}
      usage: {type: object}
      when: {type: [string, boolean]}
      off_contract: {type: boolean}
