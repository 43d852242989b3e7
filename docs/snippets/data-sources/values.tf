data "helm_values" "web" {
  values = [
    "{ replicas: 2, image: { repository: nginx, tag: stable } }",
    "{ image: { tag: mainline } }",
  ]
}

output "tag_was_set_by" {
  value = data.helm_values.web.sources["image.tag"] # "values[1]"
}
