image: valkey/valkey:8
password: ""
