summaryOf: dwd_order
groupBy:
  stat_date: {day: order_time}
  product_id: product_id
measures:
  orders: count(*)
  qty: sum(qty)
  amount: sum(amount)
  buyers: count(distinct user_id)
