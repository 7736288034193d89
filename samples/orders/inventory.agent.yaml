# Generated from the Go agent; samples/README.md has the command.
agent: inventory
url: http://127.0.0.1:9011
skills:
  - id: check_stock
    description: Tells whether an item is in stock.
    read_only: true
    version: v1
    input_schema:
      properties:
        sku:
          description: The item's code, such as MUG-1.
          type: string
      required:
        - sku
      type: object
    output_schema:
      properties:
        in_stock:
          type: boolean
      required:
        - in_stock
      type: object
  - id: check_stock
    description: Lists the warehouses that have a quantity of an item in stock.
    read_only: true
    version: v2
    input_schema:
      properties:
        quantity:
          type: integer
        sku:
          description: The item's code, such as MUG-1.
          type: string
      required:
        - sku
        - quantity
      type: object
    output_schema:
      properties:
        warehouses:
          description: Those that can ship the whole quantity.
          items:
            type: string
          type:
            - "null"
            - array
      required:
        - warehouses
      type: object
