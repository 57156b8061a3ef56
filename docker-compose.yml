# The production image on one machine, with the sandbox gateway. MongoDB has no
# password here, so it is not published, and the API is published on loopback only.
name: sekali

services:
  api:
    build:
      context: .
      args:
        VERSION: ${SEKALI_VERSION:-dev}
    environment:
      SEKALI_MONGODB_URI: mongodb://mongodb:27017/?replicaSet=sekali
      SEKALI_MONGODB_DATABASE: sekali
      SEKALI_GATEWAY: sandbox
      # Left empty, locks and stored responses stay in MongoDB.
      SEKALI_REDIS_URL: ${SEKALI_REDIS_URL:-}
      # This default is public: anyone can sign an admin's token with it.
      SEKALI_JWT_SECRET: ${SEKALI_JWT_SECRET:-public-secret-for-local-trials-only}
      SEKALI_JWT_ISSUER: ${SEKALI_JWT_ISSUER:-sekali-compose}
      SEKALI_JWT_AUDIENCE: ${SEKALI_JWT_AUDIENCE:-sekali}
    ports:
      - 127.0.0.1:8080:8080
    depends_on:
      mongodb:
        condition: service_healthy
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8080/readyz"]
      interval: 5s
      timeout: 5s
      retries: 5
      start_period: 30s
    # Charges in flight finish before the API exits; the default 10 s would cut them off.
    stop_grace_period: 70s
    read_only: true
    cap_drop: [ALL]

  mongodb:
    image: mongo:8.0
    # A frozen instance keeps its locks for a transaction's lifetime, which is 60 s by default.
    command: [--replSet, sekali, --bind_ip_all, --setParameter, transactionLifetimeLimitSeconds=10]
    # The image sets this to 0 for its allocator's per-CPU caches. With those on, every
    # MongoDB 8 crashes or refuses to start on Linux 6.19 to 7.0.13 (SERVER-121912).
    environment:
      GLIBC_TUNABLES: glibc.pthread.rseq=1
    volumes:
      - mongodb:/data/db
    ulimits:
      nofile: 64000
    # The first check initiates the replica set. Healthy means that it takes writes.
    healthcheck:
      test:
        - CMD
        - mongosh
        - --quiet
        - --eval
        - |
          try { rs.status() } catch { rs.initiate({ _id: "sekali", members: [{ _id: 0, host: "mongodb:27017" }] }) }
          quit(db.hello().isWritablePrimary ? 0 : 1)
      interval: 5s
      timeout: 10s
      retries: 5
      start_period: 1m

  # Optional: SEKALI_REDIS_URL=redis://redis:6379 docker compose --profile redis up
  # The API works while this is empty or down, so it saves nothing and is not waited for.
  redis:
    image: redis:8
    profiles: [redis]
    command: [--save, "", --maxmemory, 256mb, --maxmemory-policy, volatile-lru]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s
      timeout: 5s
      retries: 5

volumes:
  mongodb:
