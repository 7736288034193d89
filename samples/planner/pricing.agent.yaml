# Generated from the Go agent; samples/README.md has the command.
agent: pricing
url: http://127.0.0.1:9022/pricing
skills:
  - id: price_goods
    description: Prices and weighs a quantity of an item.
    read_only: true
    version: v1
    input_schema:
      properties:
        item:
          type: string
        quantity:
          type: integer
      required:
        - item
        - quantity
      type: object
    output_schema:
      properties:
        cents:
          type: integer
        for:
          type: string
        grams:
          type: integer
      required:
        - for
        - cents
        - grams
      type: object
  - id: price_parcel
    description: Prices a parcel by its weight.
    read_only: true
    version: v1
    input_schema:
      properties:
        grams:
          type: integer
      required:
        - grams
      type: object
    output_schema:
      properties:
        cents:
          type: integer
        for:
          type: string
      required:
        - for
        - cents
      type: object
