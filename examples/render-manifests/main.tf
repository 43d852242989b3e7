# Renders a chart with no cluster, for whatever applies or reviews the manifests next.

terraform {
  required_providers {
    helm = {
      source = "terraform.local/native/helm"
    }
  }
}

data "helm_template" "docs" {
  name         = "docs"
  namespace    = "web"
  chart        = "${path.module}/site"
  kube_version = "1.34.0"
  values       = ["port: 8080"]
}

output "manifests" {
  value = data.helm_template.docs.manifests
}
