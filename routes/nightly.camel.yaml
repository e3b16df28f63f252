# The steps of nightly.workflow.yaml. Each replaces what its date loaded before, so any date can be run again.
- route:
    id: dim_store
    from:
      uri: direct:dim_store
      steps:
        - to: etl:read
        - to: etl:validate:dim_store
        - to: etl:load:dim_store?mode=overwrite

# ODS: each date's file as it came, all text.
- route:
    id: ods_sale
    from:
      uri: direct:ods_sale
      steps:
        - to: etl:read
        - to: etl:load:ods_sale?mode=snapshot

# DWD: typed, checked, one row for each receipt, with its region.
- route:
    id: dwd_sale
    from:
      uri: direct:dwd_sale
      steps:
        - to: etl:extract:warehouse?query=select receipt, store_id, qty, price, sold_at from ods_sale where _business_date = :date
        - to: etl:validate:dwd_sale
        - to: etl:dedup?key=receipt
        - to: etl:enrich:dim_store?on=store_id&take=region&missing=unknown
        - to: etl:load:dwd_sale

# DM: what the morning report reads.
- route:
    id: dm_region_day
    from:
      uri: direct:dm_region_day
      steps:
        - to:
            uri: etl:extract:warehouse
            parameters:
              query: >-
                select _business_date as sale_date, region, count(*) as receipts, sum(total) as revenue
                from dwd_sale where _business_date = :date group by _business_date, region
        - to: etl:validate:dm_region_day
        - to: etl:load:dm_region_day
