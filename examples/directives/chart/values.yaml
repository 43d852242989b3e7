args: [--port=8080]
labels:
  tier: backend
debugPort: 6060
workers: {}
