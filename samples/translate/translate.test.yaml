flow: translate.flow.yaml
mocks:
  translate_from_es: {output: {text: Hallo, route: [spanish, english, proofreader]}}
  translate_from_en: {output: {text: Bonjour, route: [english, proofreader]}}
tests:
  - name: starts the chain at the agent that reads Spanish
    input: {text: hola, from: es, to: de}
    expect:
      - calls.translate_from_es[0].with.to == "de"
      - output.text == "Hallo"

  - name: starts further along for English
    input: {text: hello, from: en, to: fr}
    expect:
      - len(calls.translate_from_es) == 0
      - output.text == "Bonjour"

  - name: refuses a language that no agent reads
    input: {text: ciao, from: it, to: de}
    expect:
      - error.type == "invalid_input"
      - len(order) == 0
