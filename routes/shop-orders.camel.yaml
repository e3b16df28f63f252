# Copies new and changed orders every five minutes. It stays off until sluice.connections.shop.url is set.
- route:
    id: shop_orders
    from:
      uri: quartz:shop_orders?cron=0 0/5 * * * ?
      steps:
        - to: etl:extract:shop?table=orders&watermark=updated_at
        - to: etl:load:ods_shop_order?mode=upsert
