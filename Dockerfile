# Two images, both installed from the lock file:
#
#   docker build --target cpu -t pagemill:0.1.0 .        the API and CPU workers, without torch
#   docker build --target gpu -t pagemill:0.1.0-gpu .    GPU workers

ARG BASE_IMAGE=python:3.11-slim-bookworm

FROM ${BASE_IMAGE} AS base
# For a package mirror. They stay in the image's history, so put no password in them.
ARG PIP_INDEX_URL
ARG UV_DEFAULT_INDEX
# Redis is for `pagemill serve`, the default command.
RUN apt-get update \
    && apt-get install -y --no-install-recommends redis-server \
    && rm -rf /var/lib/apt/lists/*
RUN useradd --uid 10001 --user-group --no-log-init --no-create-home --home-dir /data pagemill \
    && install -d -o pagemill -g pagemill /data /cache
# Bytecode is compiled now, because nothing can write it later and every child process would compile it anew.
ENV VIRTUAL_ENV=/opt/pagemill \
    PATH=/opt/pagemill/bin:$PATH \
    UV_COMPILE_BYTECODE=1 \
    UV_LINK_MODE=copy
RUN python -m venv /opt/pagemill && /opt/pagemill/bin/pip install --no-cache-dir uv==0.13.15
WORKDIR /opt/source
COPY pyproject.toml requirements.lock ./
RUN --mount=type=cache,target=/root/.cache/uv \
    uv pip install --require-hashes --constraints requirements.lock --requirements pyproject.toml
# torch asks for the user's name, and a cluster may choose a user id that has none.
ENV USER=pagemill \
    PAGEMILL_DATA_DIR=/data \
    PAGEMILL_HOST=0.0.0.0 \
    PYTHONUNBUFFERED=1
EXPOSE 8000
ENTRYPOINT ["pagemill"]
CMD ["serve"]


FROM base AS gpu
# Triton and torch.compile build kernels at run time. Python's headers come with the base image, and CUDA with torch.
RUN apt-get update \
    && apt-get install -y --no-install-recommends g++ \
    && rm -rf /var/lib/apt/lists/*
RUN --mount=type=cache,target=/root/.cache/uv \
    uv pip install --require-hashes --constraints requirements.lock --requirements pyproject.toml --extra gpu
COPY . .
RUN --mount=type=cache,target=/root/.cache/uv uv pip install --no-deps .
# Everything that is downloaded or compiled goes under /cache.
ENV HOME=/cache \
    HF_HOME=/cache/huggingface \
    MODELSCOPE_CACHE=/cache/modelscope \
    TORCHINDUCTOR_CACHE_DIR=/cache/inductor \
    TRITON_CACHE_DIR=/cache/triton \
    VLLM_CACHE_ROOT=/cache/vllm
# The host brings the driver: through NVIDIA's container toolkit, or mounted at /usr/local/nvidia as on GKE.
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility \
    LD_LIBRARY_PATH=/usr/local/nvidia/lib64
WORKDIR /data
USER 10001:10001


FROM base AS cpu
COPY . .
RUN --mount=type=cache,target=/root/.cache/uv uv pip install --no-deps .
WORKDIR /data
USER 10001:10001
