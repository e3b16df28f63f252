key: [product_id]
fields:
  product_id: {type: bigint, required: true}
  name:       {type: text}
  category:   {type: text, required: true}
checks:
  - {measure: rejected, above: 0, then: block}
