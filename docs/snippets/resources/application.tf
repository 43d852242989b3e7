resource "helm_application" "shop" {
  namespace    = "shop"
  repositories = { platform = "https://charts.example.com" }
  inputs       = { host = "shop.example.com" }

  template = <<-YAML
    name: shop
    charts:
      - name: cache
        chart: platform/cache
      - name: web
        chart: platform/web
        values:
          - host: {{ inputs.host }}
    inputs:
      - { name: host, type: string }
  YAML
}
