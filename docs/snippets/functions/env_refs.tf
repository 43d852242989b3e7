resource "helm_release" "web" {
  name  = "web"
  chart = "./web"
  values = [yamlencode({
    extraEnv = provider::helm::env_refs({
      secretKeyRefs    = [{ name = "DB_PASSWORD", secretName = "db", key = "password" }]
      configMapKeyRefs = [{ name = "DB_HOST", configMapName = "db", key = "host", optional = true }]
    })
  })]
}
