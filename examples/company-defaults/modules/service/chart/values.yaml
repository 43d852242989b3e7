image: nginx:1.29
replicas: 1
port: 80
podLabels: {}
resources: {}
# Each entry becomes an environment variable.
config: {}
