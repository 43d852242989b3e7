resource "helm_release" "edge" {
  name       = "edge"
  repository = "https://charts.example.com"
  chart      = "ingress-nginx"
  version    = "^4.0.0"

  values = [file("company.yaml"), file("project.yaml")]

  set {
    name  = "controller.service.type"
    value = "ClusterIP"
  }
}
