apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: sluice
spec:
  scaleTargetRef: {name: sluice}
  minReplicaCount: 2
  maxReplicaCount: 8
  triggers:
    - type: kafka
      metadata:
        bootstrapServers: kafka:9092
        consumerGroup: sluice-payments
        topic: payments
        lagThreshold: "50000"
        offsetResetPolicy: earliest
