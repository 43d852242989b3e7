apiVersion: v2
name: workload
description: A small service, for the tests of waiting, drift and faults
version: 1.0.0
