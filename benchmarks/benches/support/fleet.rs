//! The configuration of many releases.

/// `count` releases, each with two layers. `source` names the chart, and a new `tag` rolls every pod.
pub(crate) fn releases(count: usize, source: &str, tag: &str) -> String {
    format!(
        r#"resource "helm_release" "each" {{
             count            = {count}
             name             = "r${{count.index}}"
             namespace        = "${{local.namespace}}-${{count.index}}"
             create_namespace = true
             {source}
             values = ["domain: r${{count.index}}.example.test", "labels: {{tag: {tag}}}"]
           }}"#
    )
}
