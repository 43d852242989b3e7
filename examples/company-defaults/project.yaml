replicas: 2
resources:
  limits:
    memory: 512Mi
config:
  currency: EUR
