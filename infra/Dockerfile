# One image for the Prefect server and worker, the Dask scheduler and workers, and the `bearing` command.
# Build it from the repository's root: see docs/deploying.md.
FROM python:3.11.14-slim-bookworm AS base
ENV PATH=/opt/venv/bin:$PATH

FROM base AS build
ARG TORCH_CPU_INDEX
WORKDIR /source
COPY constraints.txt ./
# The default index's torch brings several gigabytes of CUDA, which the networks do not use.
RUN python -m venv /opt/venv \
    && pip install --no-cache-dir --no-deps --constraint constraints.txt \
        --index-url "${TORCH_CPU_INDEX:?give the index URL of the CPU builds of PyTorch}" torch
COPY . .
RUN pip install --no-cache-dir --constraint constraints.txt .

FROM base
RUN useradd --create-home --user-group --uid 10001 bearing \
    && install -d -o bearing -g bearing /var/cache/numba \
    && install -d -o bearing -g bearing -m 700 /var/lib/dask
COPY --from=build /opt/venv /opt/venv

# `prefect` and `dask` start before any of our code, so its switches are repeated here.
ENV DO_NOT_TRACK=1 \
    PREFECT_SERVER_ANALYTICS_ENABLED=false \
    PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY=false \
    PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS=false \
    PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT=false \
    PREFECT_WORKER_WEBSERVER_HOST=127.0.0.1 \
    AWS_EC2_METADATA_DISABLED=true

# One process a core, as on the local cluster.
ENV OMP_NUM_THREADS=1 \
    MKL_NUM_THREADS=1 \
    OPENBLAS_NUM_THREADS=1 \
    NUMBA_NUM_THREADS=1 \
    MALLOC_TRIM_THRESHOLD_=134217728 \
    MALLOC_MMAP_THRESHOLD_=33554432 \
    DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED=False

# Numba compiles for the processor it runs on, so the cache is filled at first use. Mount a volume to keep it.
# Everything else that is written goes under /tmp, and the root file system can be read-only.
ENV NUMBA_CACHE_DIR=/var/cache/numba \
    PREFECT_HOME=/tmp/prefect \
    PREFECT_SERVER_UI_STATIC_DIRECTORY=/tmp/prefect-ui \
    PYTHONUNBUFFERED=1

USER 10001:10001
WORKDIR /home/bearing
CMD ["bearing", "--help"]
