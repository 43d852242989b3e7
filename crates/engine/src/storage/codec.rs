//! A release as Helm packs it, base64 of gzipped JSON, within the size that Kubernetes allows.

use std::collections::HashMap;
use std::io::{Read, Write};

use base64::prelude::*;
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use serde_json::Value;

use super::{Error, Release};
use crate::json::{items, text};

/// What the values of one Secret or ConfigMap may add up to.
const MAX_RECORD_BYTES: usize = 1 << 20;
/// Far more JSON than a real chart compresses into a record.
const MAX_JSON_BYTES: u64 = 256 << 20;
/// From this much JSON on, a record costs more time to send than to pack well.
const PACK_WELL_FROM: usize = 512 << 10;
/// What `serde_json` reads back.
const MAX_VALUES_DEPTH: usize = 127;
const PARTS_NAMED: usize = 5;
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

/// Packs a release so that `spare` more bytes fit beside it.
pub(super) fn encode(release: &Release, spare: usize) -> Result<String, Error> {
    if is_deeper(&release.config, MAX_VALUES_DEPTH) {
        return Err(Error::TooDeep(MAX_VALUES_DEPTH));
    }
    let json = serde_json::to_vec(release).expect("a release has only text keys");
    let pack = |level| {
        let mut packer = GzEncoder::new(Vec::new(), level);
        BASE64_STANDARD.encode(packer.write_all(&json).and_then(|()| packer.finish()).expect("memory can be written"))
    };
    let mut encoded = pack(Compression::new(if json.len() < PACK_WELL_FROM { 3 } else { 6 }));
    if encoded.len() + spare > MAX_RECORD_BYTES {
        // Helm's level is several times slower, but what fits for Helm must fit here.
        encoded = pack(Compression::best());
    }
    let size = encoded.len() + spare;
    if size <= MAX_RECORD_BYTES && json.len() as u64 <= MAX_JSON_BYTES {
        return Ok(encoded);
    }
    Err(Error::TooLarge { size: size.div_ceil(1024), largest: largest_parts(release) })
}

pub(super) fn decode(encoded: &[u8]) -> Result<Release, String> {
    let packed = BASE64_STANDARD.decode(encoded.trim_ascii()).map_err(|_| "it is not base64")?;
    // Helm reads records that were never compressed, too.
    if !packed.starts_with(&GZIP_MAGIC) {
        return Release::from_json(&packed);
    }
    let mut json = Vec::new();
    let mut reader = GzDecoder::new(packed.as_slice()).take(MAX_JSON_BYTES);
    reader.read_to_end(&mut json).map_err(|error| format!("it cannot be decompressed ({error})"))?;
    Release::from_json(&json)
}

fn is_deeper(value: &Value, levels: usize) -> bool {
    let mut children = value.as_object().into_iter().flat_map(|map| map.values()).chain(items(value));
    (value.is_object() || value.is_array()) && (levels == 0 || children.any(|child| is_deeper(child, levels - 1)))
}

fn largest_parts(release: &Release) -> String {
    let chart: Value = serde_json::from_str(release.chart.json()).unwrap_or_default();
    let mut sizes = HashMap::from([("the values".to_owned(), release.config.to_string().len())]);
    sizes.insert("values.yaml".to_owned(), chart["values"].to_string().len());
    sizes.insert("values.schema.json".to_owned(), text(&chart["schema"]).len() / 4 * 3);
    for file in items(&chart["files"]).chain(items(&chart["templates"])) {
        sizes.insert(text(&file["name"]).to_owned(), text(&file["data"]).len() / 4 * 3);
    }
    let documents = release.manifest.split("---\n# Source: ").map(|part| part.split_once('\n').unwrap_or_default());
    for (path, output) in documents.chain(release.hooks.iter().map(|hook| (&*hook.path, &*hook.manifest))) {
        *sizes.entry(format!("the output of {path}")).or_default() += output.len();
    }
    let mut sizes: Vec<_> = sizes.into_iter().filter(|(_, size)| *size >= 1024).collect();
    sizes.sort_by(|a, b| (b.1, &a.0).cmp(&(a.1, &b.0)));
    let named = sizes.iter().take(PARTS_NAMED).map(|(name, size)| format!("{name:.200} ({} KiB)", size / 1024));
    named.collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests {
    use rand::{RngCore, SeedableRng};
    use serde_json::json;

    use super::*;
    use crate::storage::StoredChart;

    fn release(json: &Value) -> Release {
        decode(BASE64_STANDARD.encode(json.to_string()).as_bytes()).unwrap()
    }

    #[test]
    fn unknown_fields_survive_a_rewrite() {
        let stored = json!({
            "name": "web", "namespace": "apps", "version": 3, "chart": {"metadata": {"name": "c"}}, "config": {"a": 1},
            "info": {"status": "deployed", "deleted": "", "last_deployed": "2024-01-02T03:04:05.678Z", "novel": 1},
            "apply_method": "ssa", "future": {"x": [1]},
        });
        let rewritten = decode(encode(&release(&stored), 0).unwrap().as_bytes()).unwrap();
        assert_eq!(serde_json::to_value(&rewritten).unwrap(), stored);
    }

    #[test]
    fn a_record_past_the_limit_names_its_largest_file() {
        let mut noise = vec![0; 900 << 10];
        rand::rngs::StdRng::seed_from_u64(1).fill_bytes(&mut noise);
        let mut large = release(&json!({"name": "web", "version": 1, "info": {}}));
        large.chart =
            StoredChart::new(&json!({"files": [{"name": "logo.png", "data": BASE64_STANDARD.encode(noise)}]}));
        let error = encode(&large, 0).unwrap_err().to_string();
        assert!(error.contains("logo.png (900 KiB)"), "{error}");
    }

    #[test]
    fn values_are_written_only_as_deep_as_they_can_be_read() {
        let mut deep = release(&json!({"name": "web", "version": 1, "info": {}}));
        deep.config = (1..MAX_VALUES_DEPTH).fold(json!({}), |inner, _| json!({"a": inner}));
        assert!(decode(encode(&deep, 0).unwrap().as_bytes()).is_ok());
        deep.config = json!({"a": deep.config});
        assert!(matches!(encode(&deep, 0), Err(Error::TooDeep(_))));
    }

    #[test]
    fn a_corrupt_record_is_described_and_not_quoted() {
        let wrong = BASE64_STANDARD.encode(r#"{"name": "web", "info": {}, "config": "hunter2"}"#);
        assert_eq!(decode(wrong.as_bytes()).err().unwrap(), "its `config` is malformed");
        assert_eq!(decode(b"!").err().unwrap(), "it is not base64");
    }
}
