apiVersion: apps/v1
kind: Deployment
metadata:
  name: sluice
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: sluice}
  template:
    metadata:
      labels: {app.kubernetes.io/name: sluice}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # A delivery in flight gets 20 seconds to commit.
      terminationGracePeriodSeconds: 45
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: sluice
          image: sluice
          workingDir: /project
          args: [serve, --watch]
          ports:
            - {name: http, containerPort: 8080}
          startupProbe:
            httpGet: {path: /q/health/live, port: http}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /q/health/live, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /q/health/ready, port: http}
            periodSeconds: 5
            timeoutSeconds: 3
          envFrom:
            - secretRef: {name: sluice-secrets}
          resources:
            requests: {cpu: 500m, memory: 512Mi}
            limits: {memory: 1Gi}
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: settings, mountPath: /project/application.properties, subPath: application.properties, readOnly: true}
            - {name: routes, mountPath: /project/routes, readOnly: true}
            - {name: drops, mountPath: /project/drops}
            - {name: scratch, mountPath: /tmp}
      volumes:
        - {name: settings, configMap: {name: sluice-settings}}
        - {name: routes, configMap: {name: sluice-routes}}
        - {name: drops, persistentVolumeClaim: {claimName: sluice-drops}}
        - {name: scratch, emptyDir: {}}
