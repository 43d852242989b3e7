use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};

use super::comparison::{by_libyaml, by_shortcut};

const STARTS: &[&str] =
    &["k: ", "k: ", "k:", "k:", "- ", "- ", "-", "- k: ", "- - ", "'q' : ", "\"q\": ", "", "", "# c", "---"];
const VALUES: &[&str] = &[
    "",
    "",
    "a",
    "a",
    "b c",
    "1",
    "é",
    " ",
    "  ",
    "|",
    "|-",
    ">",
    ">+",
    "|2",
    "'",
    "'x'",
    "''",
    "\"",
    "\"x\"",
    "\\n",
    "\\ ",
    "\\u00e9",
    "\\",
    "[]",
    "{}",
    "[a, 'b']",
    "{a: [1], \"b\":2}",
    "[",
    "]",
    "{",
    "}",
    ",",
    ":",
    ": ",
    " #c",
    "#",
    "-",
    "?",
    "\t",
    "&a",
    "...",
];

#[test]
fn whatever_it_reads_it_reads_as_libyaml_does() {
    let seed = std::env::var("TEST_SEED").map_or(1, |seed| seed.parse().unwrap());
    let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(seed);
    let mut read = 0;
    for _ in 0..5000 {
        // Lines are kept while the text stays readable, since few long random texts are.
        let mut text = String::new();
        for _ in 0..10 {
            let values: String = (0..rng.gen_range(0..3)).map(|_| *VALUES.choose(&mut rng).unwrap()).collect();
            let line = format!("{}{}{values}", " ".repeat(rng.gen_range(0..5)), STARTS.choose(&mut rng).unwrap());
            let longer = text.clone() + &line + ["", "\n"][usize::from(rng.gen_bool(0.8))];
            if let Some(events) = by_shortcut(&longer) {
                assert_eq!(Some(events), by_libyaml(&longer), "{longer:?}");
                read += 1;
            } else if text.is_empty() || !line.ends_with(['"', '\'']) {
                continue;
            }
            text = longer;
        }
    }
    assert!(read > 5000, "only {read} texts were read");
}

#[test]
fn it_reads_what_charts_usually_hold() {
    let text = "---\n# Source: a\nkind: A\nlist:\n- a: \"x\\n\n    y\"\n  b: {c: [1, 'd']}\n-\n- long\n  text\nblock: |\n  x\n\n  \ty\n";
    assert_eq!(by_shortcut(text).unwrap(), by_libyaml(text).unwrap());
}
