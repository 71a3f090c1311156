apiVersion: apps/v1
kind: Deployment
metadata:
  name: bearing-prefect-worker
spec:
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/name: bearing-prefect-worker}
  template:
    metadata:
      labels: {app.kubernetes.io/name: bearing-prefect-worker}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      volumes:
        - {name: tmp, emptyDir: {}}
        - {name: numba, emptyDir: {}}
        - {name: dask-key, secret: {secretName: bearing-dask}}
      containers:
        - name: worker
          image: bearing-flows:0.1.0
          args: [prefect, worker, start, --pool=bearing, --type=process, --limit=6, --with-healthcheck,
                 --no-create-pool-if-not-found, --install-policy=never]
          env:
            - {name: PREFECT_WORKER_WEBSERVER_HOST, value: 0.0.0.0}  # the probe comes from outside the pod
          livenessProbe:
            httpGet: {port: 8080, path: /health}
            initialDelaySeconds: 30
            timeoutSeconds: 10
            failureThreshold: 6
          resources:
            requests: {cpu: 500m, memory: 1Gi}
            limits: {memory: 4Gi}
          envFrom:
            - configMapRef: {name: bearing}
            - configMapRef: {name: bearing-dask}
            - secretRef: {name: bearing}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: numba, mountPath: /var/cache/numba}
            - {name: dask-key, mountPath: /var/lib/dask, readOnly: true}
