# A Kafka route, and as many replicas as its lag calls for. Needs KEDA in the cluster.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../base
  - scaling.yaml
configMapGenerator:
  - name: sluice-routes
    behavior: merge
    options:
      disableNameSuffixHash: true
    files:
      - payments.camel.yaml
patches:
  # KEDA sets the number.
  - target: {kind: Deployment, name: sluice}
    patch: '[{"op": "remove", "path": "/spec/replicas"}]'
