# Each key is a setting, spelt as an environment variable. Keep the real one out of version control.
apiVersion: v1
kind: Secret
metadata:
  name: sluice-secrets
stringData:
  SLUICE_WAREHOUSE_URL: jdbc:postgresql://warehouse/dw
  SLUICE_WAREHOUSE_USERNAME: etl
  SLUICE_WAREHOUSE_PASSWORD: change-me
  SLUICE_CONNECTIONS_SHOP_URL: jdbc:postgresql://shop/shop
  SLUICE_CONNECTIONS_SHOP_USERNAME: reader
  SLUICE_CONNECTIONS_SHOP_PASSWORD: change-me
  SLUICE_METRICS_TOKEN: change-me
