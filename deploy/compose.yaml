# Two replicas on PostgreSQL and S3, behind a load balancer. docs/self-hosting.md describes the setup.
name: skillshelf

x-bucket-keys: &bucket-keys
  AWS_ACCESS_KEY_ID: skillshelf
  AWS_SECRET_ACCESS_KEY: ${S3_SECRET:?put S3_SECRET in deploy/.env}

x-replica: &replica
  build: ..
  restart: unless-stopped
  stop_grace_period: 30s
  environment:
    <<: *bucket-keys
    AWS_ENDPOINT_URL: http://s3:8333
    SKILLSHELF_STORAGE: s3://skillshelf
    SKILLSHELF_DATABASE_URL: postgres://skillshelf:${POSTGRES_PASSWORD:?put POSTGRES_PASSWORD in deploy/.env}@postgres/skillshelf
    SKILLSHELF_PUBLIC_URL: ${PUBLIC_URL:-http://127.0.0.1:7450}
  depends_on:
    postgres: { condition: service_healthy }
    create-bucket: { condition: service_completed_successfully }

services:
  one: *replica
  two: *replica

  balancer:
    image: caddy:2
    restart: unless-stopped
    ports: ["127.0.0.1:7450:7450"]
    volumes: ["./Caddyfile:/etc/caddy/Caddyfile:ro"]
    depends_on: [one, two]

  postgres:
    image: postgres:18
    restart: unless-stopped
    environment:
      POSTGRES_USER: skillshelf
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["postgres:/var/lib/postgresql"]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=skillshelf]
      interval: 2s
      retries: 30

  s3:
    image: &seaweedfs chrislusf/seaweedfs:4.18
    restart: unless-stopped
    command: mini -dir=/data -ip=s3 -admin.ui=false -webdav=false
    environment: *bucket-keys
    volumes: ["s3:/data"]
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8333/healthz"]
      interval: 2s
      retries: 30

  # SeaweedFS syncs writes to disk only if fsync is configured, and rejects writes for its first seconds.
  create-bucket:
    image: *seaweedfs
    entrypoint: [sh, -c]
    command:
      - |
        run_weed_shell() { echo "$$1" | weed shell -master=s3:9333; }
        run_weed_shell 'fs.configure -locationPrefix=/buckets/ -fsync -apply'
        run_weed_shell s3.bucket.list | grep skillshelf || run_weed_shell 's3.bucket.create -name skillshelf' | grep created || exit 1
        sleep 15
    depends_on:
      s3: { condition: service_healthy }

volumes:
  postgres:
  s3:
