apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: sluice
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: sluice}
  podMetricsEndpoints:
    - port: http
      path: /metrics
      authorization:
        credentials: {name: sluice-secrets, key: SLUICE_METRICS_TOKEN}
