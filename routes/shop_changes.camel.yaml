# Keeps a copy of two tables of a PostgreSQL database, from its log. For MariaDB or MySQL, write debezium-mysql:.
# It stays off until sluice.connections.shop_live.url is set. See docs/change-capture.md.
- route:
    id: shop_changes
    from:
      uri: debezium-postgres:shop_live?tables=orders,users
      steps:
        - to: etl:read
        - to: etl:load:live_{table}?mode=upsert
