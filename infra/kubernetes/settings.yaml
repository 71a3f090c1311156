apiVersion: v1
kind: ConfigMap
metadata:
  name: bearing
data:
  PREFECT_API_URL: http://prefect-server.prefect.svc:4200/api
  DATA: s3://bearing/data
  STORE: s3://bearing/store
  MONITOR_CRON: "*/10 * * * *"
  # Where people reach the Service bearing-pages, for the links in notices.
  BEARING_PAGES_URL: http://127.0.0.1:4201
  # For a store other than Amazon's:
  # AWS_ENDPOINT_URL: http://seaweedfs-s3.seaweedfs.svc:8333
---
# Whoever Dask talks to can run code, and a network policy binds neither a node's own users nor every network plugin.
apiVersion: v1
kind: ConfigMap
metadata:
  name: bearing-dask
data:
  DASK_DISTRIBUTED__COMM__REQUIRE_ENCRYPTION: "True"
  DASK_DISTRIBUTED__COMM__TLS__CA_FILE: /var/lib/dask/dask.pem
  DASK_DISTRIBUTED__COMM__TLS__CLIENT__CERT: /var/lib/dask/dask.pem
  DASK_DISTRIBUTED__COMM__TLS__SCHEDULER__CERT: /var/lib/dask/dask.pem
  DASK_DISTRIBUTED__COMM__TLS__WORKER__CERT: /var/lib/dask/dask.pem
