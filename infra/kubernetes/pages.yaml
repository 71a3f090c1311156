# Serves the pages, and gives notice if the monitor stops.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: bearing-pages
spec:
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/name: bearing-pages}
  template:
    metadata:
      labels: {app.kubernetes.io/name: bearing-pages}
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
      containers:
        - name: pages
          image: bearing-flows:0.1.0
          args: [bearing, pages, $(DATA), --store=$(STORE), --monitor-cron=$(MONITOR_CRON), --host=0.0.0.0, --port=4201]
          env:
            - name: BEARING_PAGES_KEY
              valueFrom:
                secretKeyRef: {name: bearing, key: BEARING_PAGES_KEY}
          readinessProbe:
            tcpSocket: {port: 4201}
          resources:
            requests: {cpu: 50m, memory: 384Mi}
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
---
apiVersion: v1
kind: Service
metadata:
  name: bearing-pages
spec:
  type: ClusterIP
  selector: {app.kubernetes.io/name: bearing-pages}
  ports:
    - {port: 4201}
