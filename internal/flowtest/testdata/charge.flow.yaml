reachflow: 1
name: charge
input:
  amount: number
steps:
  - id: confirm
    if: input.amount > 100
    ask: Charge so much?
    from: [finance]
  - id: pay
    call: pay
    with:
      amount: ${{ input.amount }}
