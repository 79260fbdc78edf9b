# A whole cluster on one host. docs/operations.md says what to put in docker/.env, and how to add other hosts.
name: edgar-assets

x-node: &node
  image: edgar-assets
  build:
    context: ..
    dockerfile: docker/Dockerfile
  init: true
  restart: unless-stopped
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}
    bucket: {condition: service_completed_successfully}
  env_file:
    - {path: .env, required: false}
  environment:
    EDGAR_ASSETS_USER_AGENT: ${EDGAR_ASSETS_USER_AGENT:?your organisation and a contact address, for the SEC}
    EDGAR_ASSETS_CATALOG_URL: postgresql+psycopg2://edgar:${POSTGRES_PASSWORD:?choose a password}@postgres/edgar
    EDGAR_ASSETS_STORAGE_URL: s3://edgar/store
    EDGAR_ASSETS_DAGSTER_URL: http://webserver:3000
    DAGSTER_POSTGRES_URL: postgresql+psycopg2://edgar:${POSTGRES_PASSWORD}@postgres/dagster
    DAGSTER_LOGS_BUCKET: edgar
    CELERY_BROKER_URL: redis://:${REDIS_PASSWORD:?choose a password}@redis/0
    CELERY_RESULT_BACKEND: redis://:${REDIS_PASSWORD}@redis/0
    AWS_ENDPOINT_URL: http://s3:8333
    AWS_DEFAULT_REGION: us-east-1
    AWS_ACCESS_KEY_ID: edgar
    AWS_SECRET_ACCESS_KEY: ${S3_SECRET_KEY:?choose a secret key}

services:
  webserver:
    <<: *node
    command: [dagster-webserver, --workspace, workspace.yaml, --host, 0.0.0.0, --port, "3000"]
    ports: ["127.0.0.1:3000:3000"]

  daemon:
    <<: *node
    command: [dagster-daemon, run, --workspace, workspace.yaml]

  worker:
    <<: *node
    command: [celery, -A, edgar_assets.cluster.worker, worker, --queues, dagster]
    deploy:
      replicas: 2  # and max_concurrent_runs in dagster.yaml

  bucket:
    <<: *node
    restart: on-failure
    depends_on: [s3]
    command: [python, -c, "import s3fs; s3fs.S3FileSystem().makedirs('edgar', exist_ok=True)"]

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: edgar
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    configs:
      - {source: databases, target: /docker-entrypoint-initdb.d/databases.sql}
    volumes: ["postgres:/var/lib/postgresql/data"]
    ports: ["127.0.0.1:5432:5432"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, edgar]
      interval: 5s

  redis:
    image: redis:8
    restart: unless-stopped
    command: [redis-server, --requirepass, "${REDIS_PASSWORD}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    ports: ["127.0.0.1:6379:6379"]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

  s3:
    image: chrislusf/seaweedfs:4.18
    restart: unless-stopped
    command: [server, -s3, -dir=/data, -ip=127.0.0.1, -ip.bind=127.0.0.1, -s3.ip.bind=0.0.0.0, -volume.max=0, -master.volumeSizeLimitMB=1024, -master.telemetry=false]
    environment:
      AWS_ACCESS_KEY_ID: edgar
      AWS_SECRET_ACCESS_KEY: ${S3_SECRET_KEY}
    volumes: ["s3:/data"]
    ports: ["127.0.0.1:8333:8333"]

configs:
  databases:
    content: create database dagster;

volumes:
  postgres:
  s3:
