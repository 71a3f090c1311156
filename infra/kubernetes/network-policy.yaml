# The scheduler's HTTP API, through which the operator lists and retires workers, asks for no key.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: bearing-dask
spec:
  podSelector:
    matchExpressions: [{key: dask.org/cluster-name, operator: Exists}]
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchExpressions: [{key: dask.org/cluster-name, operator: Exists}]
        - podSelector:
            matchLabels: {app.kubernetes.io/name: bearing-prefect-worker}
    - from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: dask-operator}
      ports: [{port: 8787}]
