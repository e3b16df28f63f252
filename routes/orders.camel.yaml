# Loads each file that is dropped into data/inbox/orders. Try those in routes/samples, after the dimensions.
- route:
    id: orders
    from:
      uri: file:data/inbox/orders
      steps:
        - to: etl:read
        - to: etl:checksum?field=sig&of=order_no,qty,amount
        - to: etl:validate:dwd_order
        - to: etl:dedup?key=order_no&latest=updated_at
        - to: etl:enrich:dim_product?on=product_id&take=category&missing=unknown
        - to: etl:enrich:dim_user?on=user_id&asOf=order_time&take=level&missing=unknown
        - to: etl:aggregate:dm_daily_product
        - to: etl:load:dwd_order?mode=upsert
