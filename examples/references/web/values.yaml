database:
  password: ""
extraEnv: []
