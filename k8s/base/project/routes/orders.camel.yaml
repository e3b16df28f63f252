- route:
    id: orders
    from:
      uri: file:drops/orders
      steps:
        - to: etl:read
        - to: etl:validate:orders
        - to: etl:load:orders?mode=upsert
