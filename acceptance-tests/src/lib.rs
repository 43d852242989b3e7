//! A loopback control plane and a Terraform driver, for the acceptance tests and the demo.
