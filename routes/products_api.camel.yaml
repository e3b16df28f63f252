# A REST API, read every ten minutes from where the last run ended. It is off until shop.api.url is set.
- route:
    id: products_api
    precondition: "'{{shop.api.url:}}' != ''"
    from:
      uri: timer:products_api?period=10m
      steps:
        - to:
            uri: etl:fetch
            parameters:
              url: "{{shop.api.url:http://localhost}}/products?limit=500&updated_since=:watermark"
              token: "{{shop.api.token:none}}"
              records: /data
              paging: link
              watermark: updated_at
        - to: etl:load:ods_product?mode=upsert&key=id
