key: [order_no]
owner: data-team
fields:
  order_no:   {type: text, required: true, minLength: 8, maxLength: 32}
  user_id:    {type: bigint}
  product_id: {type: bigint, required: true}
  qty:        {type: int, required: true, min: 1}
  amount:     {type: "decimal(12,2)", min: 0.01, onInvalid: clear}
  phone:      {type: text, clean: digits, pattern: '\d{11}', onInvalid: clear}
  status:     {type: text, map: {P: paid, S: shipped, C: cancelled}, in: [paid, shipped, cancelled]}
  order_time: {type: timestamp, required: true, max: now}
  updated_at: {type: timestamp}
  note:       {type: text}
derived:                 # in the warehouse's SQL
  total: {type: "decimal(14,2)", sql: qty * amount}
rules:                   # a row for which one is false goes to dwd_order_bad under that name
  updated_after_order: updated_at >= order_time
where: product_id <> 0   # other rows are counted as filtered
checks:
  - {measure: rejected, above: 25%, then: block}
  - {measure: sql, sql: select count(*) from dwd_order where total < 0, above: 0, then: block}
