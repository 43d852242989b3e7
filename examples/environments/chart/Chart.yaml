apiVersion: v2
name: greeter
description: A ConfigMap with a greeting
version: 1.0.0
