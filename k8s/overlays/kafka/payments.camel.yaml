- route:
    id: payments
    from:
      uri: kafka:payments?brokers=kafka:9092&groupId=sluice-payments
      steps:
        - to: etl:read
        - to: etl:load:ods_payment
