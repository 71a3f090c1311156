apiVersion: kubernetes.dask.org/v1
kind: DaskCluster
metadata:
  # The operator never changes a cluster's image, so each version is a cluster of its own.
  name: bearing-0-1-0
spec:
  worker:
    replicas: 1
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
          # One thread, since two trainings in one process would not be reproducible. The operator sets the variable.
          args: [dask, worker, "tls://bearing-0-1-0-scheduler:8786", --name=$(DASK_WORKER_NAME), --nthreads=1,
                 --no-nanny, --memory-limit=0, --no-dashboard, "--dashboard-address=127.0.0.1:8788"]
          resources:
            requests: {cpu: "1", memory: 1536Mi}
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
  scheduler:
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
        - {name: dask-key, secret: {secretName: bearing-dask}}
      containers:
        - name: scheduler
          image: bearing-flows:0.1.0
          args: [dask, scheduler, --protocol=tls, --port=8786, --no-dashboard, "--dashboard-address=:8787"]
          envFrom:
            - configMapRef: {name: bearing-dask}
          env:
            # The operator scales through the HTTP API, which works whatever its own version of Dask.
            - name: DASK_DISTRIBUTED__SCHEDULER__HTTP__ROUTES
              value: '["distributed.http.health", "distributed.http.scheduler.api"]'
          ports:
            - {name: tcp-comm, containerPort: 8786, protocol: TCP}
            - {name: http-dashboard, containerPort: 8787, protocol: TCP}
          readinessProbe:
            httpGet: {port: http-dashboard, path: /health}
          livenessProbe:
            httpGet: {port: http-dashboard, path: /health}
            initialDelaySeconds: 30
            timeoutSeconds: 10
            failureThreshold: 6
          resources:
            requests: {cpu: 250m, memory: 512Mi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: dask-key, mountPath: /var/lib/dask, readOnly: true}
    service:
      type: ClusterIP
      selector:
        dask.org/cluster-name: bearing-0-1-0
        dask.org/component: scheduler
      ports:
        - {name: tcp-comm, port: 8786, targetPort: tcp-comm, protocol: TCP}
        - {name: http-dashboard, port: 8787, targetPort: http-dashboard, protocol: TCP}
---
apiVersion: kubernetes.dask.org/v1
kind: DaskAutoscaler
metadata:
  name: bearing-0-1-0
spec:
  cluster: bearing-0-1-0
  minimum: 1  # a run waits for a worker before it submits anything, so it could not scale up from none
  maximum: 16
