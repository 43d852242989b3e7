replicas: 2
image:
  repository: shop
  tag: stable
extraEnv:
  - name: LOG_FORMAT
    value: json
