resource "helm_application_template" "shop" {
  description = "The shop with a choice of ingress class"
  template    = <<-YAML
    name: shop
    charts:
      - name: ingress
        chart: nginx-stable/nginx-ingress
        version: 0.14.0
        values:
          - controller:
              ingressClass: {{ inputs.class }}
    inputs:
      - name: class
        type: select
        options: [nginx, internal]
        default: nginx
  YAML
}
