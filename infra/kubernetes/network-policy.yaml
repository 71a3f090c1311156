# Whoever reaches a Dask port can run code with the store's keys.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: bearing-dask
spec:
  podSelector:
    matchLabels: {dask.org/cluster-name: bearing}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {dask.org/cluster-name: bearing}
        - podSelector:
            matchLabels: {app.kubernetes.io/name: bearing-prefect-worker}
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: dask-operator}
