# See docs/deployment.md. The secrets have no defaults: put them in .env first.
name: codewitness

x-health: &health
  interval: 10s
  timeout: 10s
  retries: 6
  start_period: 60s

# Workers and the scheduler touch this file for as long as they can report to the database.
x-alive: &alive
  <<: *health
  test: [CMD-SHELL, find /tmp/alive -mmin -1 | grep -q .]

x-codewitness: &codewitness
  build:
    context: .
    dockerfile: deploy/Dockerfile
  init: true
  restart: unless-stopped
  stop_grace_period: 60s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # Any other CODEWITNESS_ setting, such as the model's, goes in .env too.
  env_file:
    - path: .env
      required: false
  environment:
    CODEWITNESS_SECRET_KEY: ${CODEWITNESS_SECRET_KEY:?set it in .env, see docs/deployment.md}
    CODEWITNESS_DATABASE_URL: postgresql://codewitness:${POSTGRES_PASSWORD:?set it in .env}@postgres:5432/codewitness
    CODEWITNESS_BROKER_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis:6379/0
    CODEWITNESS_GRAPH_URL: bolt://neo4j:${NEO4J_PASSWORD:?set it in .env}@neo4j:7687
    CODEWITNESS_VECTOR_URL: http://qdrant:6333
    CODEWITNESS_VECTOR_API_KEY: ${QDRANT_API_KEY:?set it in .env}
    CODEWITNESS_LOG_FORMAT: json
  depends_on: &after-migration
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}

x-worker: &worker
  <<: *codewitness
  healthcheck: *alive
  volumes: ["cache:/var/lib/codewitness"]
  depends_on:
    <<: *after-migration
    neo4j: {condition: service_healthy}
    qdrant: {condition: service_healthy}

services:
  migrate:
    <<: *codewitness
    command: [codewitness, migrate]
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}

  api:
    <<: *codewitness
    command: [codewitness, api, --host, 0.0.0.0, --port, "8000"]
    ports: ["${API_ADDRESS:-127.0.0.1:8000}:8000"]
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/healthz'); assert c.getresponse().status == 200"]

  # A worker for each queue, so that questions never wait behind indexing, nor a push behind embedding.
  question-worker:
    <<: *worker
    command: [codewitness, worker, --queue, questions, --alive-file, /tmp/alive]

  index-worker:
    <<: *worker
    command: [codewitness, worker, --queue, indexing, --alive-file, /tmp/alive]

  embedding-worker:
    <<: *worker
    command: [codewitness, worker, --queue, embedding, --alive-file, /tmp/alive]

  scheduler:
    <<: *codewitness
    command: [codewitness, scheduler, --alive-file, /tmp/alive]
    healthcheck: *alive
    deploy: {replicas: 1}

  postgres:
    image: postgres:17.6-bookworm
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: codewitness
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      <<: *health
      # Over TCP, since the server that runs during the first start listens only on a socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, codewitness]

  # It only wakes workers, so it keeps nothing on disk.
  redis:
    image: redis:7.4.2-bookworm
    restart: unless-stopped
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?set it in .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
    healthcheck:
      <<: *health
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]

  neo4j:
    image: neo4j:5.26.12-community
    restart: unless-stopped
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?set it in .env}
      NEO4J_server_http_enabled: "false"
      NEO4J_server_bolt_telemetry_enabled: "false"
      NEO4J_server_memory_heap_max__size: 2g
      NEO4J_server_memory_pagecache_size: 1g
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_dbms_security_allow__csv__import__from__file__urls: "false"
      NEO4J_internal_dbms_cypher__ip__blocklist: 0.0.0.0/0,::/0
      NEO4J_db_transaction_monitor_check_interval: 200ms
      NEO4J_db_tx__log_rotation_retention__policy: keep_none
    volumes: ["neo4j:/data"]
    healthcheck:
      <<: *health
      test: [CMD, bash, -c, ": </dev/tcp/127.0.0.1/7687"]

  qdrant:
    image: qdrant/qdrant:v1.20.2
    restart: unless-stopped
    environment:
      QDRANT__SERVICE__API_KEY: ${QDRANT_API_KEY:?set it in .env}
      QDRANT__TELEMETRY_DISABLED: "true"
    # A collection keeps many files open, and each project has one.
    ulimits:
      nofile: {soft: 65535, hard: 65535}
    volumes: ["qdrant:/qdrant/storage"]
    healthcheck:
      <<: *health
      # The image has neither curl nor wget.
      test: [CMD, bash, -c, ": </dev/tcp/127.0.0.1/6333"]

volumes:
  postgres:
  neo4j:
  qdrant:
  cache:
