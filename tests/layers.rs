//! The top-level modules of each program import each other in no cycle, and in the order of `docs/architecture.md`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

const ARCHITECTURE: &str = include_str!("../docs/architecture.md");

/// The top-level modules of a crate, each with the others that it names outside its tests.
struct Imports(BTreeMap<String, BTreeSet<String>>);

impl Imports {
    fn of(folder: &str) -> Self {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
        let root = fs::read_to_string(folder.join("lib.rs")).unwrap();
        let aliases: BTreeMap<_, _> = root
            .lines()
            .filter_map(|line| line.strip_prefix("use ")?.strip_suffix(';')?.split_once(" as "))
            .map(|(module, alias)| (alias, module))
            .collect();
        let mut imports = BTreeMap::<_, BTreeSet<_>>::new();
        for file in sources(&folder).into_iter().filter(|file| !file.ends_with("tests.rs")) {
            let path = file.strip_prefix(&folder).unwrap().with_extension("");
            let path: Vec<_> =
                path.iter().map(|part| part.to_str().unwrap()).filter(|&part| part != "mod").collect();
            let text = fs::read_to_string(&file).unwrap();
            let named = named_modules(&text, path.len());
            let named = named.iter().map(|name| *aliases.get(name).unwrap_or(name));
            imports
                .entry(path[0].into())
                .or_default()
                .extend(named.filter(|&name| name != path[0]).map(String::from));
        }
        Self(imports)
    }

    /// A shortest chain of one or more imports.
    fn chain(&self, from: &str, to: &str) -> Option<String> {
        let (mut chains, mut seen) = (vec![vec![from]], BTreeSet::new());
        while !chains.is_empty() {
            for chain in std::mem::take(&mut chains) {
                for next in self.0.get(*chain.last()?).into_iter().flatten().filter(|&next| seen.insert(next))
                {
                    let longer = [&chain[..], &[next]].concat();
                    if next == to {
                        return Some(longer.join(" -> "));
                    }
                    chains.push(longer);
                }
            }
        }
        None
    }

    /// The modules in the first column of the manual's table that starts with `heading`.
    fn listed_under(&self, heading: &str) -> Vec<&'static str> {
        let rows = ARCHITECTURE.lines().skip_while(|line| !line.starts_with(heading));
        let names = rows.take_while(|line| line.starts_with('|')).filter_map(|row| row.split('`').nth(1));
        let listed: Vec<_> =
            names.map(|name| name.trim_end_matches('/')).filter(|&name| self.0.contains_key(name)).collect();
        assert!(listed.len() > 1, "docs/architecture.md has no table of modules under {heading}");
        listed
    }

    /// Fails if any module leads back to itself, or one of `lowest_first` to a later one.
    fn assert_layered(&self, lowest_first: &[&str]) {
        let cycles = self.0.keys().filter_map(|module| self.chain(module, module));
        let upward = lowest_first.iter().enumerate().flat_map(|(index, lower)| {
            lowest_first[index + 1..].iter().filter_map(|higher| self.chain(lower, higher))
        });
        let faults: Vec<_> = cycles.chain(upward).collect();
        assert!(
            faults.is_empty(),
            "these imports go in a cycle or against the order:\n{}",
            faults.join("\n")
        );
    }
}

fn sources(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => path.extension().filter(|&end| end == "rs").map(|_| path.into()).into_iter().collect(),
    }
}

/// The first names of the paths that start at the crate's root, in a module that lies `depth` below that.
fn named_modules(text: &str, depth: usize) -> Vec<&str> {
    let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let after =
        |root: &str| code.match_indices(root).map(|(at, _)| &code[at + root.len()..]).collect::<Vec<_>>();
    [after("crate::"), after(&"super::".repeat(depth))].concat().into_iter().flat_map(first_names).collect()
}

/// Of the path or the group of paths with which `text` starts.
fn first_names(text: &str) -> Vec<&str> {
    let Some(group) = text.strip_prefix('{') else {
        return text
            .trim_start()
            .split(|letter: char| !letter.is_alphanumeric() && letter != '_')
            .take(1)
            .collect();
    };
    let (mut names, mut depth) = (first_names(group), 0);
    for (at, letter) in group.char_indices() {
        match letter {
            '{' => depth += 1,
            '}' if depth == 0 => break,
            '}' => depth -= 1,
            ',' if depth == 0 => names.extend(first_names(&group[at + 1..])),
            _ => {}
        }
    }
    names
}

#[test]
fn a_layer_of_the_driver_uses_only_those_below_it() {
    let imports = Imports::of("src");
    let mut layers = imports.listed_under("| layer |");
    layers.reverse();
    imports.assert_layered(&layers);
}

#[test]
fn a_stage_of_the_compiler_uses_no_later_one() {
    let imports = Imports::of("compiler/src");
    imports.assert_layered(&imports.listed_under("| stage |"));
}

#[test]
fn every_form_of_path_is_read() {
    let text = "use crate::{a, b::{x, y},\n c::z}; use super::y; fn f() { crate::d::f(super::super::e::E) }";
    assert_eq!(named_modules(text, 2), ["a", "b", "c", "d", "e"]);
}
