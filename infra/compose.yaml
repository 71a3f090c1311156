# Prefect on PostgreSQL, a work pool, a Dask cluster and S3, on one machine. See docs/deploying.md.
name: bearing-flows

x-service: &service
  restart: unless-stopped
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local  # rotates its files

x-product: &product
  <<: *service
  image: bearing-flows:0.1.0
  pull_policy: never
  read_only: true
  tmpfs: [/tmp]

x-health: &health
  interval: 10s
  timeout: 10s
  retries: 6
  start_period: 2m

x-s3-keys: &s3-keys
  AWS_ACCESS_KEY_ID: ${S3_ACCESS_KEY:?set it in infra/.env}
  AWS_SECRET_ACCESS_KEY: ${S3_SECRET_KEY:?set it in infra/.env}

x-s3-client: &s3-client
  <<: *s3-keys
  AWS_ENDPOINT_URL: http://s3:8333

x-prefect-client: &prefect-client
  PREFECT_API_URL: http://prefect:4200/api
  PREFECT_API_AUTH_STRING: &prefect-login admin:${PREFECT_PASSWORD:?set it in infra/.env}

# Whoever Dask talks to can run code, and the host's own users can reach a container's address.
x-dask-tls: &dask-tls
  DASK_DISTRIBUTED__COMM__REQUIRE_ENCRYPTION: "True"
  DASK_DISTRIBUTED__COMM__TLS__CA_FILE: &dask-key /var/lib/dask/dask.pem
  DASK_DISTRIBUTED__COMM__TLS__CLIENT__CERT: *dask-key
  DASK_DISTRIBUTED__COMM__TLS__SCHEDULER__CERT: *dask-key
  DASK_DISTRIBUTED__COMM__TLS__WORKER__CERT: *dask-key

x-notices: &notices
  BEARING_NOTIFY: ${BEARING_NOTIFY:-}
  BEARING_PAGES_URL: ${PAGES_URL:-http://127.0.0.1:4201}
  BEARING_PAGES_STORE: s3://bearing/store

services:
  postgres:
    <<: *service
    image: postgres:15.18-bookworm
    user: postgres
    environment:
      POSTGRES_USER: prefect
      POSTGRES_DB: prefect
      POSTGRES_PASSWORD: &postgres-password ${POSTGRES_PASSWORD:?set it in infra/.env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      <<: *health
      # Over TCP, since the image's first, temporary server answers on the socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --port=5432, --username=prefect]

  s3:
    <<: *service
    image: chrislusf/seaweedfs:4.18
    user: "1000:1000"
    entrypoint: [weed]  # the image's script would preallocate gigabytes
    # The master, volume server and filer ask for no key, so only the S3 gateway listens outside the container.
    command: >-
      server -dir=/data -ip=127.0.0.1 -ip.bind=127.0.0.1
      -master.telemetry=false -master.peers=none -master.volumeSizeLimitMB=256
      -volume.max=0 -volume.preStopSeconds=0
      -s3 -s3.ip.bind=0.0.0.0 -s3.port=8333 -s3.port.iceberg=0
    environment: *s3-keys
    ports: ["127.0.0.1:8333:8333"]
    volumes: ["s3:/data"]
    stop_grace_period: 1m  # after use, it can need more than the default 10 s
    healthcheck:
      <<: *health
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8333/healthz"]

  bucket:
    <<: *product
    restart: on-failure:5
    command: [python, -c, "import s3fs; s3fs.S3FileSystem().makedirs('bearing', exist_ok=True)"]
    environment: *s3-client
    depends_on:
      s3: {condition: service_healthy}

  prefect:
    <<: *product
    build:
      context: ..
      dockerfile: infra/Dockerfile
      args:
        TORCH_CPU_INDEX: ${TORCH_CPU_INDEX:?set it in infra/.env}
    command: prefect server start --host 0.0.0.0 --port 4200
    environment:
      PREFECT_SERVER_API_AUTH_STRING: *prefect-login
      PREFECT_SERVER_UI_API_URL: /api
      # In memory, a restart would lose the leases and keep their slots taken.
      PREFECT_SERVER_CONCURRENCY_LEASE_STORAGE: prefect.server.concurrency.lease_storage.filesystem
      PREFECT_HOME: /home/bearing/.prefect
      PREFECT_SERVER_SERVICES_DB_VACUUM_ENABLED: events,flow_runs
      PREFECT_SERVER_SERVICES_DB_VACUUM_RETENTION_PERIOD: "2592000"  # 30 days
      PREFECT_SERVER_DATABASE_DRIVER: postgresql+asyncpg
      PREFECT_SERVER_DATABASE_HOST: postgres
      PREFECT_SERVER_DATABASE_PORT: "5432"
      PREFECT_SERVER_DATABASE_NAME: prefect
      PREFECT_SERVER_DATABASE_USER: prefect
      PREFECT_SERVER_DATABASE_PASSWORD: *postgres-password
    ports: ["127.0.0.1:4200:4200"]
    volumes: ["leases:/home/bearing"]
    depends_on:
      postgres: {condition: service_healthy}
    healthcheck:
      <<: *health
      test: [CMD, python, -c, &fetch "import sys, urllib.request as web; web.urlopen(sys.argv[1])", "http://127.0.0.1:4200/api/ready"]

  deploy:
    <<: *product
    restart: on-failure:5
    command: >-
      bearing deploy s3://bearing/data --store s3://bearing/store
      --pool bearing --scheduler tls://dask-scheduler:8786
      --monitor-cron '${MONITOR_CRON:-*/10 * * * *}' ${DEPLOY_OPTIONS:-}
    environment: *prefect-client
    depends_on:
      prefect: {condition: service_healthy}

  prefect-worker:
    <<: *product
    command: >-
      prefect worker start --pool bearing --type process --limit 6 --with-healthcheck
      --no-create-pool-if-not-found --install-policy never
    environment:
      <<: [*prefect-client, *s3-client, *notices, *dask-tls]
      PREFECT_WORKER_WEBSERVER_PORT: "8081"
    volumes: ["numba:/var/cache/numba", "dask-key:/var/lib/dask:ro"]
    depends_on:
      bucket: {condition: service_completed_successfully}
      deploy: {condition: service_completed_successfully}
      dask-scheduler: {condition: service_healthy}
    healthcheck:
      <<: *health
      test: [CMD, python, -c, *fetch, "http://127.0.0.1:8081/health"]

  # It waits for nothing, so that it can give notice when the rest does not come up.
  pages:
    <<: *product
    command: >-
      bearing pages s3://bearing/data --store s3://bearing/store --host 0.0.0.0 --port 4201
      --monitor-cron '${MONITOR_CRON:-*/10 * * * *}'
    environment:
      <<: [*s3-client, *notices]
    ports: ["127.0.0.1:4201:4201"]
    volumes: ["pages:/home/bearing"]  # its key
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import socket; socket.create_connection(('127.0.0.1', 4201))"]

  # Makes Dask's key and certificate, once.
  dask-key:
    <<: *product
    restart: on-failure:5
    working_dir: /var/lib/dask
    command:
      - sh
      - -ec
      - |
        if test -s dask.pem; then exit; fi
        openssl req -x509 -newkey rsa:2048 -nodes -days 36500 -subj /CN=dask -keyout new.pem -out new.pem
        mv new.pem dask.pem
    volumes: ["dask-key:/var/lib/dask"]

  dask-scheduler:
    <<: *product
    command: >-
      dask scheduler --protocol tls --host 0.0.0.0 --port 8786
      --no-dashboard --dashboard-address 127.0.0.1:8787
    environment: *dask-tls
    volumes: ["dask-key:/var/lib/dask:ro"]
    depends_on:
      dask-key: {condition: service_completed_successfully}
    healthcheck:
      <<: *health
      test: [CMD, python, -c, *fetch, "http://127.0.0.1:8787/health"]

  dask-worker:
    <<: *product
    # One thread, since two trainings in one process would not be reproducible.
    command: >-
      dask worker tls://dask-scheduler:8786 --nthreads 1 --no-nanny --memory-limit 0
      --no-dashboard --dashboard-address 127.0.0.1:8788
    environment:
      <<: [*prefect-client, *s3-client, *dask-tls]
    volumes: ["numba:/var/cache/numba", "dask-key:/var/lib/dask:ro"]
    deploy:
      replicas: ${DASK_WORKERS:-2}
    depends_on:
      dask-scheduler: {condition: service_healthy}
    healthcheck:
      <<: *health
      test: [CMD, python, -c, *fetch, "http://127.0.0.1:8788/health"]

volumes:
  postgres:
  s3:
  numba:
  dask-key:
  leases:
  pages:
