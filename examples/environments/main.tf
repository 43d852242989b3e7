# One configuration for every environment. Try `terraform apply -var environment=env2`.

terraform {
  required_providers {
    helm = { source = "terraform.local/native/helm" }
  }
}

# Set KUBE_CONFIG_PATH, or `kubernetes = { config_path = "~/.kube/config" }` here.
provider "helm" {}

variable "environment" {
  type    = string
  default = "default"
}

variable "prod_greeting" {
  type    = string
  default = "Welcome"
}

resource "helm_release" "greeter" {
  name   = "greeter"
  chart  = "${path.module}/chart"
  values = [file("${path.module}/layer.yaml")]

  environment {
    name      = var.environment
    values    = [file("${path.module}/environments.yaml")]
    variables = { PROD_GREETING = var.prod_greeting }
    only      = ["default", "env2", "prod"]
  }
}
