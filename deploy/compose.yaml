# Two servers behind nginx, a worker for each queue, and beat. See docs/deployment.md.
name: voiceapp

x-voiceapp: &voiceapp
  build: { context: .., dockerfile: deploy/Dockerfile }
  restart: unless-stopped
  env_file: .env
  environment:
    DATABASE_URL: postgres://voiceapp@postgres/voiceapp
    PGPASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env} # in the URL it would need escaping
    REDIS_URL: redis://redis
    VOICEAPP_PUBLIC_URL: ${VOICEAPP_PUBLIC_URL:?set it in deploy/.env}
    VOICEAPP_TRUSTED_PROXIES: 172.30.0.200
  volumes: [data:/data, models:/home/voiceapp/.cache]
  depends_on:
    migrate: { condition: service_completed_successfully }
    redis: { condition: service_started }

services:
  migrate:
    <<: *voiceapp
    command: sh -c "voiceapp migrate && (voiceapp fetch_models || true)"
    restart: "no"
    depends_on:
      postgres: { condition: service_healthy }
  server-1: &server
    <<: *voiceapp
    stop_grace_period: 90s # VOICEAPP_DRAIN_SECONDS, then the last words
    networks:
      default: { aliases: [servers] } # the name in nginx.conf
  server-2: *server
  tools:
    <<: *voiceapp
    command: celery -A voiceapp worker --queues tools
    stop_grace_period: 130s # a tool's timeout is 120 s at most
  background:
    <<: *voiceapp
    command: celery -A voiceapp worker --queues background --concurrency 2
    stop_grace_period: 5m # for a large import
  beat:
    <<: *voiceapp
    command: celery -A voiceapp beat
  nginx:
    image: nginx:stable
    restart: unless-stopped
    ports: ["443:443"]
    volumes: [./nginx.conf:/etc/nginx/conf.d/default.conf:ro, ./tls:/etc/nginx/tls:ro]
    networks:
      default: { ipv4_address: 172.30.0.200 }
    depends_on: [server-1, server-2]
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: voiceapp
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    command: postgres -c max_connections=200
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck: { test: pg_isready -h 127.0.0.1 -U voiceapp, interval: 2s, retries: 30 }
  redis:
    image: redis:7
    restart: unless-stopped
    command: redis-server --save "" # it holds nothing that must last

networks:
  default:
    ipam:
      config: [{ subnet: 172.30.0.0/24, ip_range: 172.30.0.0/25 }]

volumes: { data: {}, models: {}, postgres: {} }
