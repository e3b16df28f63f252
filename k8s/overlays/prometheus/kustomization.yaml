# Has every replica scraped. Needs the Prometheus Operator in the cluster.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../base
  - pod-monitor.yaml
