# Pagemill on one host. Settings go in a file named .env beside this one, which needs at least a key:
#
#   echo "PAGEMILL_API_KEYS=$(openssl rand -hex 24)" > .env
#   docker compose up -d                                          mode fast, on the CPUs
#   PAGEMILL_MODEL=mineru docker compose --profile gpu up -d      every mode, on every GPU

name: pagemill

x-redis: &redis
  image: redis:8.8-alpine
  restart: unless-stopped
  healthcheck:
    test: [CMD, redis-cli, -e, ping]
    interval: 5s
    start_period: 5m

x-environment: &environment
  PAGEMILL_MODEL: ${PAGEMILL_MODEL:-}
  PAGEMILL_REDIS_URL: redis://redis:6379/0
  PAGEMILL_IMAGE_REDIS_URL: redis://image-redis:6379/0
  # One port for the probes of every part.
  PAGEMILL_PORT: "8000"
  PAGEMILL_WORKER_PORT: "8000"

x-healthcheck: &healthcheck
  test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/readyz')"]
  interval: 15s
  timeout: 10s
  start_period: 2m

x-pagemill: &pagemill
  build: { context: ., target: cpu }
  env_file: [{ path: .env, required: false }]
  environment: *environment
  healthcheck: *healthcheck
  volumes: [data:/data]
  depends_on:
    redis: { condition: service_healthy }
    image-redis: { condition: service_healthy }
  restart: unless-stopped
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 30s

services:
  api:
    <<: *pagemill
    command: [api]
    ports: ["${PUBLISH_AT:-127.0.0.1:8000}:8000"]

  cpu-worker:
    <<: *pagemill
    command: [worker, cpu]

  gpu-worker:
    <<: *pagemill
    profiles: [gpu]
    build: { context: ., target: gpu }
    # A profile cannot change the API's settings, and an API with no model would send the GPUs nothing.
    entrypoint: [sh, -c]
    command: [': "$${PAGEMILL_MODEL:?set it in .env, such as PAGEMILL_MODEL=mineru}" && exec pagemill worker gpu']
    healthcheck:
      <<: *healthcheck
      start_period: 30m
    volumes: [data:/data, cache:/cache]
    shm_size: 4gb
    deploy:
      resources:
        reservations:
          devices: [{ driver: nvidia, count: all, capabilities: [gpu] }]

  redis:
    <<: *redis
    command: [redis-server, --save, "", --appendonly, "yes", --maxmemory-policy, noeviction]
    volumes: [redis:/data]

  image-redis:
    <<: *redis
    command: [redis-server, --save, "", --maxmemory-policy, noeviction]

volumes:
  data:
  cache:
  redis:
