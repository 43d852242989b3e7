//! The variable that sets how much work one render may do.

use testbed::Workspace;

use super::template;

const VARIABLE: &str = "HELM_MAX_TEMPLATE_STEPS";
const COMMAND: &[&str] = &["template", "web", "./app"];

fn looping(turns: usize) -> Workspace {
    let t = Workspace::offline();
    t.chart("app", "", &[("loop.yaml", &format!("{{{{ range {turns} }}}}{{{{ end }}}}kind: Done\n"))]);
    t.configure(&template("app", ""));
    t
}

#[test]
fn the_error_names_the_variable_that_raises_the_limit() {
    let mut t = looping(31_000_000);
    t.plan_fails().says("limit of 30 million steps").says(VARIABLE);
    t.command(COMMAND).fails().says(VARIABLE);
    t.set_env(VARIABLE, "40000000");
    t.apply();
    t.command(COMMAND).succeeds().says("kind: Done");
}

#[test]
fn a_limit_that_is_no_positive_number_is_refused_by_name() {
    let mut t = looping(1);
    for text in ["0", "many"] {
        t.set_env(VARIABLE, text);
        t.plan_fails().says("HELM_MAX_TEMPLATE_STEPS must be a whole number");
        t.command(COMMAND).fails().says("HELM_MAX_TEMPLATE_STEPS must be a whole number");
    }
}
