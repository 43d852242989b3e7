# One release leaves a password in a Secret, as an operator would. Another uses it, and Terraform never sees it.

terraform {
  required_providers {
    helm = { source = "terraform.local/native/helm" }
  }
}

resource "helm_release" "database" {
  name  = "database"
  chart = "${path.module}/database"
}

resource "helm_release" "web" {
  name  = "web"
  chart = "${path.module}/web"

  # For a chart that wants the password as a value.
  values_from {
    kind        = "Secret"
    name        = helm_release.database.name
    key         = "password"
    target_path = "database.password"
  }

  # For a chart that takes environment variables.
  values = [yamlencode({
    extraEnv = provider::helm::env_refs({
      secretKeyRefs = [{ name = "DB_PASSWORD", secretName = helm_release.database.name, key = "password" }]
    })
  })]
}
