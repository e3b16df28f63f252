# Every replica must see the drop folders, since any of them may take a route over.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: sluice-drops
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 20Gi}
