queuety:
  handlers:
    call:
      rate-limit: { max: 4, window: 1s }

server: { address: 127.0.0.1, port: 0 }
spring.threads.virtual.enabled: true
management:
  endpoints.web.exposure.include: health, metrics, queuety
  endpoint.health.show-components: always
