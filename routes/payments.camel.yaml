# Loads the JSON messages of the topic "payments". It stays off until camel.component.kafka.brokers is set.
- route:
    id: payments
    from:
      uri: kafka:payments
      steps:
        - to: etl:read?metadata=key,timestamp
        - to: etl:load:ods_payment
