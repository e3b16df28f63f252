key: [order_no]
fields:
  order_no: {type: text}
  qty:      {type: int, min: 1}
