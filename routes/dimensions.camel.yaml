# The tables that orders are looked up in. Each file is the whole table.
- route:
    id: products
    from:
      uri: file:data/inbox/products
      steps:
        - to: etl:read
        - to: etl:validate:dim_product
        - to: etl:load:dim_product?mode=overwrite

- route:
    id: users
    from:
      uri: file:data/inbox/users
      steps:
        - to: etl:read
        - to: etl:validate:dim_user
        - to: etl:load:dim_user?mode=overwrite
