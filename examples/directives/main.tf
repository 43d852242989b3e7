# Extends, replaces and deletes a chart's defaults, and lets two workers share one definition.

terraform {
  required_providers {
    helm = { source = "terraform.local/native/helm" }
  }
}

# Set KUBE_CONFIG_PATH, or `kubernetes = { config_path = "~/.kube/config" }` here.
provider "helm" {}

resource "helm_release" "workers" {
  name   = "workers"
  chart  = "${path.module}/chart"
  values = [file("${path.module}/project.yaml")]
}

output "values" {
  description = "The plain values that the release holds."
  value       = jsondecode(helm_release.workers.metadata.values)
}
