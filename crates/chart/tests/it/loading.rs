//! Archives, limits, digests and the chart in a release record.

use std::io::{self, Read};
use std::process::Command;

use chart::HelmVersion;
use chart::model::{Chart, File, MAX_ENTRIES, MAX_FILE_BYTES, MAX_SUBCHART_DEPTH};
use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::json;

use crate::oracle::TestChart;
use crate::rendering::listing;

const DESCRIPTION: &[u8] = b"{apiVersion: v2, name: a, version: 1.0.0}";

/// A `.tgz` with these paths, written into the headers unchecked.
fn pack(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
    for (path, data) in files {
        let mut header = tar::Header::new_gnu();
        header.as_old_mut().name[..path.len()].copy_from_slice(path.as_bytes());
        header.set_size(data.len() as u64);
        header.set_cksum();
        archive.append(&header, *data).unwrap();
    }
    archive.into_inner().unwrap().finish().unwrap()
}

fn refusal(archive: &[u8]) -> String {
    Chart::from_archive(archive).unwrap_err().to_string()
}

fn file(name: impl Into<String>, data: impl AsRef<[u8]>) -> File {
    File { name: name.into(), data: data.as_ref().into() }
}

#[test]
fn an_archive_cannot_reach_outside_its_folder() {
    for path in ["a/../x", "a/b/../../x", "../x", "/etc/x", "a//x", "a/c:/x", "a\\..\\x", "Chart.yaml"] {
        let message = refusal(&pack(&[("a/Chart.yaml", DESCRIPTION), (path, b"")]));
        assert!(
            message.starts_with(path) && (message.contains("outside") || message.contains("absolute")),
            "{message}"
        );
    }
}

#[test]
fn paths_in_an_archive_are_cleaned() {
    let archive = pack(&[("a\\Chart.yaml", DESCRIPTION), ("a/./x/../templates//b.yaml", b"b: 1")]);
    let listed = listing(&Chart::from_archive(&archive).unwrap(), "").unwrap();
    assert_eq!(listed, "---\n# Source: a/templates/b.yaml\nb: 1\n");
}

#[test]
fn what_is_not_a_whole_archive_is_refused() {
    let noise: Vec<u8> = (0..50_000u32).flat_map(|number| number.wrapping_mul(2_654_435_761).to_be_bytes()).collect();
    let archive = pack(&[("a/Chart.yaml", DESCRIPTION), ("a/noise", &noise)]);
    for broken in [&archive[..archive.len() / 2], b"<html>", b"", &pack(&[])] {
        assert!(refusal(broken).starts_with("not a chart archive"), "{}", refusal(broken));
    }
}

#[test]
fn sizes_are_limited_across_nested_archives() {
    let largest = vec![0; MAX_FILE_BYTES as usize];
    let too_large = pack(&[("a/Chart.yaml", DESCRIPTION), ("a/big", &[&largest[..], b"0"].concat())]);
    assert_eq!(refusal(&too_large), "a/big: the file is larger than the limit of 5 MiB");

    let inner = pack(&[("a/Chart.yaml", DESCRIPTION), ("a/big", &largest)]);
    let names: Vec<String> = (0..21).map(|number| format!("a/charts/{number}.tgz")).collect();
    let files: Vec<_> =
        names.iter().map(|name| (name.as_str(), &inner[..])).chain([("a/Chart.yaml", DESCRIPTION)]).collect();
    assert_eq!(refusal(&pack(&files)), "unpacked, the chart is larger than the limit of 100 MiB");
}

#[test]
fn an_endless_file_name_is_refused() {
    let mut header = tar::Header::new_gnu();
    header.set_entry_type(tar::EntryType::GNULongName);
    header.set_size(1 << 32);
    header.set_cksum();
    let compress = |mut data: Box<dyn Read>| {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
        io::copy(&mut data, &mut encoder).unwrap();
        encoder.finish().unwrap()
    };
    let megabyte = compress(Box::new(io::repeat(b'a').take(1 << 20)));
    let archive = [compress(Box::new(io::Cursor::new(*header.as_bytes()))), megabyte.repeat(4096)].concat();
    assert_eq!(refusal(&archive), "unpacked, the chart is larger than the limit of 100 MiB");
}

#[test]
fn the_number_of_files_is_limited() {
    let mut header = tar::Header::new_gnu();
    header.set_path("a/empty").unwrap();
    header.set_size(0);
    header.set_cksum();
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    io::Write::write_all(&mut encoder, &header.as_bytes().repeat(1000)).unwrap();
    let archive = encoder.finish().unwrap().repeat(MAX_ENTRIES / 1000 + 1);
    assert_eq!(refusal(&archive), "the chart has more than the limit of 100000 files");
}

#[test]
fn subcharts_are_limited_in_depth_and_in_number() {
    let nested = |depth: usize, description: &str| {
        Chart::from_files(
            (0..=depth).map(|level| file("charts/a/".repeat(level) + "Chart.yaml", description)).collect(),
        )
    };
    let plain = "{name: a, version: 1.0.0}";
    assert!(nested(MAX_SUBCHART_DEPTH, plain).is_ok());
    let too_deep = nested(MAX_SUBCHART_DEPTH + 1, plain).unwrap_err();
    assert_eq!(too_deep.to_string(), "subcharts nest deeper than the limit of 32");

    let aliases: Vec<_> =
        (0..50).map(|number| json!({"name": "a", "version": "*", "alias": format!("a{number}")})).collect();
    let multiplying =
        nested(10, &json!({"name": "a", "version": "1.0.0", "dependencies": aliases}).to_string()).unwrap();
    assert_eq!(listing(&multiplying, "").unwrap_err(), "the chart uses more than the limit of 2000 subcharts");
    assert!(multiplying.all_defaults(HelmVersion::V3).is_object());
}

#[cfg(unix)]
#[test]
fn links_are_followed_but_not_in_circles() {
    let chart = TestChart::new(&[("templates/a.yaml", r#"a: {{ .Files.Get "link" }}"#), ("real", "text")]);
    std::os::unix::fs::symlink("real", chart.path().join("link")).unwrap();
    assert!(listing(&chart.load(), "").unwrap().ends_with("a: text\n"));
    std::os::unix::fs::symlink(".", chart.path().join("loop")).unwrap();
    assert!(Chart::load(chart.path()).unwrap_err().to_string().contains("loop/loop/"));
}

#[test]
fn folders_are_limited_in_depth() {
    let chart = TestChart::new(&[(&format!("{}file", "d/".repeat(101)), "")]);
    assert!(Chart::load(chart.path()).unwrap_err().to_string().ends_with("folders nest deeper than the limit of 100"));
}

fn family() -> TestChart {
    TestChart::new(&[
        (
            "Chart.yaml",
            "# note\nversion: 1.0.0\nname: top\napiVersion: v2\ndependencies: [{name: sub, version: '*', alias: db, condition: db.use}]\n",
        ),
        ("Chart.lock", "dependencies: [{name: sub, version: 1.0.0}]\ngenerated: '2024-01-02T03:04:05.50+00:00'\n"),
        (".helmignore", "*.bak\n"),
        ("values.yaml", "size: 1.0\n"),
        ("values.schema.json", "{}"),
        ("templates/a.yaml", "a: 1\n"),
        ("files/b.txt", "b\n"),
        ("charts/sub/Chart.yaml", "apiVersion: v2\nname: sub\nversion: 1.0.0\n"),
        ("charts/sub/values.yaml", "use: true\n"),
    ])
}

#[test]
fn the_digest_follows_content_and_not_packing() {
    let chart = family();
    let digest = chart.load().digest().to_owned();
    // State holds digests, so a change to this one would upgrade every release.
    assert_eq!(digest, "228fc6d6a259710977449c5c4136c8984b972b692c7e4299bf4958d588563ccf");

    let folder = tempfile::tempdir().unwrap();
    let packed = Command::new("helm").arg("package").arg(chart.path()).current_dir(&folder).output().unwrap();
    assert!(packed.status.success());
    assert_eq!(Chart::load(&folder.path().join("top-1.0.0.tgz")).unwrap().digest(), digest);
    chart.write("ignored.bak", "");
    assert_eq!(chart.load().digest(), digest);

    let mut seen = vec![digest];
    for path in
        ["values.yaml", "values.schema.json", "templates/a.yaml", "files/b.txt", "files/new", "charts/sub/values.yaml"]
    {
        chart.write(path, "{\"edited\": true}");
        let digest = chart.load().digest().to_owned();
        assert!(!seen.contains(&digest), "{path}");
        seen.push(digest);
    }
}

#[test]
fn a_record_holds_the_merged_defaults_and_tells_another_chart() {
    let chart = family().load();
    let record = chart.to_record(&json!({}), HelmVersion::V3).unwrap();
    assert_eq!(record["values"], json!({"size": 1.0, "db": {"use": true, "global": {}}}));
    assert_eq!(record["metadata"]["dependencies"][0]["name"], "db");
    assert_eq!(record["templates"], json!([{"name": "templates/a.yaml", "data": "YTogMQo="}]));

    let stored = serde_json::from_str(&chart::json::to_string(&record)).unwrap();
    assert!(chart.matches_record(&stored, &json!({}), HelmVersion::V3));
    assert!(!chart.matches_record(&stored, &json!({"db": {"use": false}}), HelmVersion::V3));
    for (path, text) in [("values.yaml", "size: 2"), ("templates/a.yaml", "a: 2"), ("templates/b.yaml", "")] {
        let edited = family();
        edited.write(path, text);
        assert!(!edited.load().matches_record(&stored, &json!({}), HelmVersion::V3), "{path}");
    }
}
