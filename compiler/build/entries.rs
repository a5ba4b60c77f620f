//! Splits a module of LLVM assembly into entries that can be looked up without reading the rest.
//!
//! An entry is one function, variable, type, attribute group or metadata node: a zero byte, a line with
//! its name and the names of the entries that it mentions, and its assembly. Entries are sorted by name.

use std::collections::{BTreeMap, BTreeSet};

pub fn split(module: &str) -> String {
    let mut entries = BTreeMap::new();
    let mut lines = module.lines();
    while let Some(line) = lines.next() {
        let mut text = line.to_owned();
        let name = if line.starts_with("define ") || line.starts_with("declare ") {
            names(line).find(|name| name.starts_with('@'))
        } else if line.starts_with(['@', '%', '!']) || line.starts_with("attributes ") {
            names(line).next()
        } else {
            continue;
        };
        if line.starts_with("define ") {
            let body = lines.by_ref().take_while(|&line| line != "}").filter(|line| !line.is_empty());
            text.extend(body.flat_map(|line| ["\n", without_comment(line)]).chain(["\n}"]));
        }
        entries.insert(name.expect("a top-level line names what it defines"), text);
    }
    let entry = |(name, text): (&&str, &String)| {
        let mentions: BTreeSet<_> =
            names(text).filter(|used| used != name && entries.contains_key(used)).collect();
        let header: Vec<_> = [*name].into_iter().chain(mentions).collect();
        format!("\0{}\n{text}\n", header.join(" "))
    };
    entries.iter().map(entry).collect()
}

fn without_comment(line: &str) -> &str {
    line.split_once("; preds").map_or(line, |(code, _)| code).trim()
}

/// The words of `text` that start with a sigil.
fn names(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && !"@%#!_.$".contains(c));
    words.filter(|word| word.starts_with(['@', '%', '#', '!']))
}
