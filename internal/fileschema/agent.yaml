title: Reachflow agent file
type: object
additionalProperties: false
patternProperties: {"^x-": {}}
properties:
  agent: {type: string, description: By default the card's name.}
  instance: {$ref: "#/$defs/text"}
  description: {type: string}
  url: {type: string, description: "Where the agent, or its card, is served."}
  card: {type: [object, string]}
  endpoint: {type: string, description: Overrides the card's address.}
  protocol: {type: [string, number], description: Overrides the card's version of A2A.}
  card_key: {type: [object, string], description: The public key that must have signed the card.}
  auth:
    type: object
    additionalProperties: false
    properties: {bearer: {type: object}, api_key: {type: object}, basic: {type: object}, oauth2: {type: object}, mtls: {type: object}}
  tags: {$ref: "#/$defs/words"}
  zone: {type: string}
  generation: {type: integer, minimum: 0}
  skills: {$ref: "#/$defs/skills"}
