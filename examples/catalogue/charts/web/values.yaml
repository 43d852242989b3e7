image: nginx:1.29
size: small
debug: false
env: {}
