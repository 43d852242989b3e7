# In a file whose name ends in .tfquery.hcl
list "helm_release" "shop" {
  provider = helm

  config {
    namespace = "shop"
  }
}
