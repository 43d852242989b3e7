  - apiVersion: v2
    name: NAME
    version: VERSION
    appVersion: VERSION
    created: "2025-06-01T12:00:00Z"
    description: NAME runs a service with its database, queue and dashboards, with defaults that suit a small cluster.
    annotations:
      changes: |
        - kind: changed
          description: The images of NAME follow release VERSION of the service.
        - kind: fixed
          description: Probes wait for the first migration to end before they count failures.
      images: |
        - {name: server, image: "registry.example.test/NAME/server:VERSION"}
        - {name: worker, image: "registry.example.test/NAME/worker:VERSION"}
    dependencies:
    - name: library
      repository: https://charts.example.test
      version: ^2.0.0
    keywords:
    - service
    - database
    maintainers:
    - name: The NAME team
      url: https://example.test/teams/NAME
    sources:
    - https://example.test/code/NAME
    urls:
    - NAME-VERSION.tgz
