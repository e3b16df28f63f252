apiVersion: batch/v1
kind: CronJob
metadata:
  name: sluice-nightly
spec:
  schedule: 0 1 * * *
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 3
      template:
        spec:
          restartPolicy: Never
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
              args: [run, daily-orders, --format, json]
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
