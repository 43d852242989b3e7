# A platform team publishes every template in templates/. Two product teams deploy one of them from a few inputs.

terraform {
  required_providers {
    helm = { source = "terraform.local/native/helm" }
  }
}

# Set KUBE_CONFIG_PATH, or `kubernetes = { config_path = "~/.kube/config" }` here.
provider "helm" {}

variable "namespace" {
  type    = string
  default = "products"
}

variable "cache_password" {
  type      = string
  sensitive = true
  default   = "only-for-this-example"
}

# Editing a file makes a new revision of its template.
resource "helm_application_template" "catalogue" {
  for_each = fileset("${path.module}/templates", "*.yaml")
  template = file("${path.module}/templates/${each.key}")
}

# Follows the default revision.
resource "helm_application" "shop" {
  template_revision = helm_application_template.catalogue["cached-site.yaml"].default
  namespace         = var.namespace
  create_namespace  = true
  inputs            = { team = "shop", size = "large" }
  inputs_sensitive  = { cache_password = var.cache_password }
}

# Stays on revision 1, and overrides a value that the template has no input for.
resource "helm_application" "blog" {
  template_revision = helm_application_template.catalogue["cached-site.yaml"].revisions["1"]
  namespace         = var.namespace
  create_namespace  = true
  inputs            = { team = "blog", debug = true }
  inputs_sensitive  = { cache_password = var.cache_password }
  values            = { blog-web = ["env: {THEME: dark}"] }
}

output "forms" {
  description = "What a form needs to ask for each template."
  value       = { for template in helm_application_template.catalogue : template.name => template.inputs }
}

output "shop" {
  description = "The shop's releases, with their secrets cloaked."
  value       = helm_application.shop.releases
}
