# A project deploys through the company's module, and states only what differs from the defaults.

terraform {
  required_providers {
    helm = { source = "terraform.local/native/helm" }
  }
}

# Set KUBE_CONFIG_PATH, or `kubernetes = { config_path = "~/.kube/config" }` here.
provider "helm" {}

variable "namespace" {
  type    = string
  default = "shop"
}

module "shop" {
  source    = "./modules/service"
  name      = "shop"
  namespace = var.namespace
  values    = [file("${path.module}/project.yaml")]

  secret_env = [{ name = "DB_PASSWORD", secretName = "shop-database", key = "password" }]
}

output "values" {
  description = "The company's defaults merged with the project's values."
  value       = module.shop.values
}
