# Whoever reaches a Dask port can run code with the store's keys.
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
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: dask-operator}
