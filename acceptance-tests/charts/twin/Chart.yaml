apiVersion: v2
name: twin
version: 1.0.0
