apiVersion: v2
name: service
description: A web service with its configuration
version: 1.0.0
