# Values that refer to each other, and a token that is drawn once and then kept.

terraform {
  required_providers {
    helm = { source = "terraform.local/native/helm" }
  }
}

# Set KUBE_CONFIG_PATH, or `kubernetes = { config_path = "~/.kube/config" }` here.
provider "helm" {}

variable "domain" {
  type    = string
  default = "example.com"
}

resource "helm_release" "shop" {
  name      = "shop"
  chart     = "${path.module}/chart"
  interpret = "layers"
  values    = [file("${path.module}/shop.yaml"), yamlencode({ domain = var.domain })]
}

output "values" {
  description = "The interpreted values, with the random ones cloaked."
  value       = jsondecode(helm_release.shop.metadata.values)
}
