data "helm_template" "web" {
  name         = "web"
  chart        = "./web"
  kube_version = "1.34.0"
  values       = ["replicas: 2"]
}

output "service" {
  value = data.helm_template.web.manifests["templates/service.yaml"]
}
