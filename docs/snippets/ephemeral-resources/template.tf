variable "password" {
  type      = string
  ephemeral = true
}

ephemeral "helm_template" "web" {
  name          = "web"
  chart         = "./web"
  set_sensitive = [{ name = "auth.password", value = var.password, type = "verbatim" }]
}

# For a write-only argument, a provisioner, or another provider's settings.
locals {
  manifest = ephemeral.helm_template.web.manifest
}
