apiVersion: v2
name: workers
description: A ConfigMap for each worker
version: 1.0.0
