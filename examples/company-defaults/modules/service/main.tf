# The company's way to run a service: one chart, with shared defaults under the caller's values.

terraform {
  required_providers {
    helm = { source = "terraform.local/native/helm" }
  }
}

variable "name" {
  description = "The name of the release."
  type        = string
}

variable "namespace" {
  description = "Its namespace, which is created if need be."
  type        = string
}

variable "values" {
  description = "YAML layers over the company's defaults. Maps merge; lists and scalars replace."
  type        = list(string)
  default     = []
}

variable "secret_env" {
  description = "Environment variables that come from Secrets."
  type        = list(object({ name = string, secretName = string, key = string }))
  default     = []
}

locals {
  # The chart has no value for a secretKeyRef, so a patch adds them to its container.
  secret_env_patch = yamlencode({
    kind     = "Deployment"
    metadata = { name = var.name }
    spec = { template = { spec = { containers = [{
      name = "web"
      env  = provider::helm::env_refs({ secretKeyRefs = var.secret_env })
    }] } } }
  })
}

resource "helm_release" "this" {
  name             = var.name
  namespace        = var.namespace
  create_namespace = true
  chart            = "${path.module}/chart"
  values           = concat([file("${path.module}/defaults.yaml")], var.values)
  patches          = length(var.secret_env) > 0 ? [local.secret_env_patch] : []
  object_drift     = "correct"
}

output "values" {
  description = "The merged values, with secrets cloaked."
  value       = jsondecode(helm_release.this.metadata.values)
}
