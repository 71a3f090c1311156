apiVersion: v1
kind: ConfigMap
metadata:
  name: bearing
data:
  PREFECT_API_URL: http://prefect-server.prefect.svc:4200/api
  DATA: s3://bearing/data
  STORE: s3://bearing/store
  # For a store other than Amazon's:
  # AWS_ENDPOINT_URL: http://seaweedfs-s3.seaweedfs.svc:8333
