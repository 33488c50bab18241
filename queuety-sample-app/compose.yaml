# The sample as one web process and two workers on PostgreSQL.
# Build the jar first, at the root: mvn package -Dmaven.test.skip -pl queuety-sample-app -am
name: queuety-sample

x-sample: &sample
  image: eclipse-temurin:17-jre
  volumes:
    - ./target/queuety-sample-app.jar:/sample.jar:ro
  environment:
    SPRING_DATASOURCE_URL: jdbc:postgresql://database/queuety?user=queuety&password=queuety
  # Longer than queuety.worker.shutdown-timeout, or a worker is killed before it has handed its jobs back.
  stop_grace_period: 30s

services:
  database:
    image: postgres:17
    environment:
      POSTGRES_USER: queuety
      POSTGRES_PASSWORD: queuety
    healthcheck:
      # Over TCP: the image's first, temporary server answers on the socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=queuety]
      interval: 1s
      retries: 60

  web:
    <<: *sample
    command: [java, -jar, /sample.jar, --spring.profiles.active=web, --server.address=0.0.0.0]
    ports:
      - 127.0.0.1:8080:8080
    depends_on:
      database:
        condition: service_healthy

  worker:
    <<: *sample
    command: [java, -jar, /sample.jar, --spring.profiles.active=worker]
    # The stand-ins listen on the web process's loopback.
    network_mode: service:web
    deploy:
      replicas: 2
