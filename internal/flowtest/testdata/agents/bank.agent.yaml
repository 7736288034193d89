url: http://127.0.0.1:9001
skills:
  - id: pay
    input: {amount: number, currency: {type: string, default: EUR}}
    output: {receipt: string}
    cost: 0.5
