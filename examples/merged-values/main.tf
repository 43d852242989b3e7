# Shows what layers of values add up to. It needs no cluster.

terraform {
  required_providers {
    helm = { source = "terraform.local/native/helm" }
  }
}

locals {
  layers = [file("${path.module}/company.yaml"), file("${path.module}/project.yaml")]

  database = provider::helm::env_refs({
    secretKeyRefs    = [{ name = "DB_PASSWORD", secretName = "db", key = "password" }]
    configMapKeyRefs = [{ name = "DB_HOST", configMapName = "db", key = "host", optional = true }]
  })
}

data "helm_values" "shop" {
  values = concat(local.layers, [yamlencode({ "(append)extraEnv" = local.database })])

  set {
    name  = "image.tag"
    value = "2.1.0"
  }
}

output "values" {
  value = data.helm_values.shop.yaml
}

output "sources" {
  description = "The layer that set each value."
  value       = data.helm_values.shop.sources
}

output "files_alone" {
  value = provider::helm::merge_values(local.layers)
}
