# Creates the work pool and the deployments. It is deleted once done, so a later `kubectl apply` runs it again.
apiVersion: batch/v1
kind: Job
metadata:
  name: bearing-deploy
spec:
  ttlSecondsAfterFinished: 120
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      volumes:
        - {name: tmp, emptyDir: {}}
      containers:
        - name: deploy
          image: bearing-flows:0.1.0
          args: [bearing, deploy, $(DATA), --store=$(STORE), --pool=bearing,
                 --monitor-cron=$(MONITOR_CRON), "--scheduler=tls://bearing-0-1-0-scheduler:8786"]
          resources:
            requests: {cpu: 250m, memory: 512Mi}
            limits: {memory: 1Gi}
          envFrom:
            - configMapRef: {name: bearing}
            - secretRef: {name: bearing}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
