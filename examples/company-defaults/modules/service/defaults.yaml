podLabels:
  example.com/cost-center: platform
resources:
  requests:
    cpu: 100m
    memory: 128Mi
  limits:
    memory: 256Mi
config:
  logLevel: info
  logFormat: json
