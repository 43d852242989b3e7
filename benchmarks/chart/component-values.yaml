replicas: 2
image: {registry: registry.example.test, repository: platform/server, tag: "1.0"}
ports: {http: 8080, metrics: 9090}
resources:
  requests: {cpu: 100m, memory: 128Mi}
  limits: {memory: 256Mi}
securityContext:
  runAsNonRoot: true
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]
rules:
  - apiGroups: [""]
    resources: [configmaps, endpoints, pods]
    verbs: [get, list, watch]
settings:
