values:
  - name: greeting
    environments:
      - environmentName: env2
        value: This is environment 2
      - environmentName: prod
        source: PROD_GREETING
      - environmentName: default
        value: This is the default environment
  - name: cache-size
    environments:
      - environmentName: prod
        value: 512
      - environmentName: default
        value: 16
