//! The manual stays true: its HCL is valid, and its links lead somewhere.

use std::fs;
use std::path::{Path, PathBuf};

use testbed::{ADDRESS, Workspace, tools};

fn pages() -> Vec<PathBuf> {
    fn under(folder: &Path, pages: &mut Vec<PathBuf>) {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() {
                under(&path, pages);
            } else if path.extension().is_some_and(|extension| extension == "md") {
                pages.push(path);
            }
        }
    }
    let mut pages = vec![tools::repository().join("README.md")];
    under(&tools::repository().join("docs"), &mut pages);
    pages
}

/// The texts between each `open` and the next `close`.
fn between<'a>(text: &'a str, open: &'a str, close: &'a str) -> impl Iterator<Item = &'a str> {
    text.split(open).skip(1).filter_map(move |rest| Some(rest.split_once(close)?.0))
}

/// Each block becomes a module of its own, beside stand-ins for the files that it reads.
#[test]
fn every_hcl_block_is_valid() {
    let mut root = String::new();
    let t = Workspace::offline();
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let place = page.strip_prefix(tools::repository()).unwrap().with_extension("");
        for (number, block) in between(&text, "```hcl\n", "```").enumerate() {
            let name = format!("{}-{number}", place.to_string_lossy().replace('/', "-"));
            // Only a root module may import or declare inputs without being given them.
            if block.contains("list \"") {
                let alone = Workspace::offline();
                write_block(&alone, ".", "provider \"helm\" {}");
                alone.write("main.tfquery.hcl", block);
                alone.terraform(&["validate", "-query"]).succeeds();
            } else if block.contains("import {") || block.contains("variable \"") {
                let alone = Workspace::offline();
                write_block(&alone, ".", block);
                alone.terraform(&["validate"]).succeeds();
            } else {
                write_block(&t, &name, block);
                root += &format!("module \"{name}\" {{\n  source = \"./{name}\"\n}}\n");
            }
        }
    }
    t.configure(&root);
    t.terraform(&["get"]).succeeds();
    t.terraform(&["validate"]).succeeds();
}

fn write_block(t: &Workspace, folder: &str, block: &str) {
    t.write(&format!("{folder}/main.tf"), block);
    let requirement =
        format!("terraform {{\n  required_providers {{\n    helm = {{ source = \"{ADDRESS}\" }}\n  }}\n}}\n");
    t.write(&format!("{folder}/versions.tf"), if block.contains("required_providers") { "" } else { &requirement });
    for file in between(block, "file(\"", "\"") {
        let is_template = |line: &str| line.trim_start().starts_with("template ") && line.contains(file);
        let content = if block.lines().any(is_template) { "{name: a, charts: [{name: a, chart: a}]}" } else { "" };
        t.write(&file.replace("${path.module}", folder), content);
    }
}

#[test]
fn every_link_between_pages_leads_to_a_file_and_its_heading() {
    let anchor = |line: &str| {
        let title = line.strip_prefix('#')?.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        Some(title.replace(|it: char| !it.is_alphanumeric() && !"-_".contains(it), ""))
    };
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        for link in between(&text, "](", ")").filter(|link| !link.contains("://")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_heading = |text: String| text.lines().filter_map(anchor).any(|anchor| anchor == heading);
            let is_there =
                if heading.is_empty() { target.exists() } else { fs::read_to_string(target).is_ok_and(has_heading) };
            assert!(is_there, "{} links to {link}", page.display());
        }
    }
}
