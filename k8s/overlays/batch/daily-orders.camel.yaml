# Copies one business date's orders from the connection "shop". Running a date again replaces it.
- route:
    id: daily-orders
    from:
      uri: direct:daily-orders
      steps:
        - to: etl:extract:shop?table=orders&dateColumn=order_time
        - to: etl:load:ods_order
