# Needs the Dask Kubernetes operator, a Prefect server, a bucket and two Secrets. See docs/deploying.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: bearing
resources:
  - settings.yaml
  - dask.yaml
  - prefect-worker.yaml
  - pages.yaml
  - deploy.yaml
  - network-policy.yaml
images:
  - name: bearing-flows
    newName: bearing-flows  # change it to the name that you pushed the image under
