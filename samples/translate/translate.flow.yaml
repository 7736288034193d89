reachflow: 1
name: translate
description: Gives a text to the agent that reads its language, which hands it on to others.
input:
  text: string
  from: {type: string, enum: [es, en]}
  to: {type: string, enum: [en, de, fr]}
limits: {timeout: 1m, calls: 6} # the calls that the agents make to each other count too
steps:
  - id: chain
    call: translate_from_${{ input.from }}
    allow: [translate_from_*]
    with:
      text: ${{ input.text }}
      to: ${{ input.to }}
