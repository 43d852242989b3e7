output "merged" {
  value = provider::helm::merge_values([
    "{ replicas: 2, args: [--verbose] }",
    "{ replicas: 3, (append)args: [--port=80] }",
  ])
}
