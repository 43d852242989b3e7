use super::*;

const AS_HELM_WRITES: &str = r#"apiVersion: v1
entries:
  app-extra:
  - description: |
      app:
      - version: 9.9.9
    urls:
    - extra.tgz
    version: 9.0.0
  app:
  - annotations:
      version: 8.8.8
    dependencies:
    - name: common
      version: 7.7.7
    description: "folded
      version: 6.6.6"
    digest: 1234
    urls:
    - app-1.1.0.tgz
    - mirror.tgz
    version: 1.1.0
  # a comment

  - version: 1.10
    urls: [app-1.10.tgz]
  none: []
generated: "2026-01-01T00:00:00Z""#;

fn entry(version: &str, urls: &[&str], digest: Option<&str>) -> Entry {
    let urls = Some(urls.iter().map(|url| url.to_string()).collect());
    Entry { version: Some(version.into()), urls, digest: digest.map(Into::into) }
}

#[test]
fn the_excerpt_agrees_with_a_whole_parse() {
    let expected = Listing::Versions(vec![
        entry("1.1.0", &["app-1.1.0.tgz", "mirror.tgz"], Some("1234")),
        entry("1.10", &["app-1.10.tgz"], None),
    ]);
    for index in [
        AS_HELM_WRITES.to_owned(),
        AS_HELM_WRITES.replace('\n', "\r\n"),
        AS_HELM_WRITES.replace("\n  ", "\n     "),
        AS_HELM_WRITES.replace("\n  app:", "\n  \"app\":"),
        format!("# head\n---\n{AS_HELM_WRITES}\n"),
    ] {
        assert_eq!(from_excerpt(index.as_bytes(), "app").as_ref(), Some(&expected), "{index}");
        assert_eq!(from_yaml(index.as_bytes(), "app").unwrap(), expected, "{index}");
    }
    let others = Listing::OtherCharts(["app-extra", "app", "none"].map(String::from).into());
    assert_eq!(from_excerpt(AS_HELM_WRITES.as_bytes(), "ap"), Some(others));
}

#[test]
fn every_way_to_write_an_index_gives_the_same() {
    for index in [
        "\u{feff}apiVersion: v1\nentries:\n  app:\n    - version: 1.0.0\n      urls:\n        - a.tgz\n",
        r#"{"apiVersion":"v1","entries":{"x":[{}],"\u0061pp":[null,{"version":"1.0.0","urls":["a.tgz"]}]}}"#,
        "{apiVersion: v1, entries: {app: [{version: 1.0.0, urls: [a.tgz]}]}}",
        "entries:\n  app: [{version: 1.0.0, urls: [a.tgz]}]",
        "entries:\n  app:\n  - {version: 1.0.0, urls: [a.tgz]}\n  -\n",
        "entries:\n  app:\n  -\n    version: 1.0.0\n    urls: [a.tgz]",
        "entries:\n  ? app\n  : - version: 1.0.0\n      urls: [a.tgz]",
        "entries:\n  app: # note\n  - version: >-\n      1.0.0\n    urls: [a.tgz]",
        "entries:\n  x:\n  - urls: &u [a.tgz]\n  app:\n  - appVersion: &v 1.0.0\n    version: *v\n    urls: *u",
        "entries:\n  x: &all\n  - version: 1.0.0\n    urls: [a.tgz]\n  app: *all",
        "entries:\n  x:\n  - &base\n    urls: [a.tgz]\n  app:\n  - <<: *base\n    version: 1.0.0",
        "entries:\n  x:\n  - description: \"a\n  app:\n  b\"\n  app:\n  - version: 1.0.0\n    urls: [a.tgz]",
        "entries:\n  app:\n  - description: 'a\nb'\n    version: 1.0.0\n    urls: [\na.tgz]",
        "%YAML 1.1\n---\nentries:\n  app:\n  - version: 1.0.0\n    urls: [a.tgz]\n---\nentries: {}",
    ] {
        let expected = Listing::Versions(vec![entry("1.0.0", &["a.tgz"], None)]);
        assert_eq!(read(index.as_bytes(), "app").unwrap(), expected, "{index}");
    }
}

#[test]
fn what_is_no_index_is_refused() {
    assert!(matches!(read(b" \n", "app"), Err(IndexError::Empty)));
    assert!(matches!(read(b"<html>Sign in</html>", "app"), Err(IndexError::Malformed(1))));
    assert!(matches!(read(br#"{"error": "denied"}"#, "app"), Err(IndexError::NoEntries)));
    assert!(matches!(read(b"entries:\n  app:\n  - version: [\n", "app"), Err(IndexError::Malformed(3..))));
    assert_eq!(read(b"apiVersion: v1\nentries:\n", "app").unwrap(), Listing::OtherCharts(Vec::new()));
}
