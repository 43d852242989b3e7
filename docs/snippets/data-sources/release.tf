data "helm_release" "ingress" {
  name      = "ingress-nginx"
  namespace = "ingress"
}

output "ingress_version" {
  value = data.helm_release.ingress.metadata.app_version
}
