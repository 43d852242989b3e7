//! `ephemeral "helm_template"`.

use testbed::Workspace;

use crate::support::config_map;

const CONFIGURATION: &str = r#"
variable "password" {
  type      = string
  ephemeral = true
}
ephemeral "helm_template" "web" {
  name          = "web"
  chart         = "./app"
  set_sensitive = [{ name = "password", value = var.password }]
  values_from {
    kind = "Secret"
    name = "tokens"
  }
}
resource "terraform_data" "reader" {
  provisioner "local-exec" {
    command     = "printenv MANIFEST > rendered.yaml"
    environment = { MANIFEST = ephemeral.helm_template.web.manifest }
  }
}
"#;

#[test]
fn an_ephemeral_render_has_the_secrets_and_the_plan_and_state_have_none() {
    for mut t in [Workspace::new(), Workspace::new().with_tofu()] {
        t.set_env("TF_VAR_password", "first-secret");
        t.create("{apiVersion: v1, kind: Secret, metadata: {name: tokens}, stringData: {values.yaml: 'token: second-secret'}}");
        t.chart("app", "", &[("both.yaml", &config_map("web", "both: {{ .Values.password }} {{ .Values.token }}"))]);
        t.configure(CONFIGURATION);

        let plan = t.plan();
        let kept = [plan.text(), plan.json().to_string(), plan.apply().text(), t.read("terraform.tfstate")];
        assert!(t.read("rendered.yaml").contains("both: first-secret second-secret"));
        for text in kept {
            assert!(!text.contains("first-secret") && !text.contains("second-secret"), "{text}");
        }

        t.write("app/templates/both.yaml", "{{ fail (print `refused ` .Values.password ` ` .Values.token) }}");
        t.plan_fails().says("refused (sensitive value)").never_says("-secret");
    }
}
