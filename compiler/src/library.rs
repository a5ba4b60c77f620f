//! The library of built-in functions, which the build script embeds as sorted entries of LLVM assembly.
//!
//! It is searched where it lies, so a kernel pays for the entries that it uses and for no table of the rest.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use crate::llvm::{Unit, Value};

/// Each entry is a zero byte, a line with its name and the names that it mentions, and its assembly.
static ENTRIES: &str = include_str!(env!("BUILTINS"));

/// A function, variable, type, attribute group or metadata node.
#[derive(Clone, Copy)]
struct Entry {
    /// With its sigil.
    name: &'static str,
    mentions: &'static str,
    assembly: &'static str,
}

impl Entry {
    fn find(name: &str) -> Option<Self> {
        // If the entry exists, it starts in this range.
        let (mut low, mut high) = (0, ENTRIES.len());
        while low < high {
            let middle = low.midpoint(high);
            let Some(start) = ENTRIES[middle..high].find('\0').map(|offset| middle + offset + 1) else {
                high = middle;
                continue;
            };
            let (header, rest) = ENTRIES[start..].split_once('\n')?;
            let (found, mentions) = header.split_once(' ').unwrap_or((header, ""));
            match name.cmp(found) {
                Ordering::Less => high = middle,
                Ordering::Equal => {
                    return Some(Self { name: found, mentions, assembly: rest.split('\0').next()? });
                }
                Ordering::Greater => low = start,
            }
        }
        None
    }

    fn function(name: &str) -> Option<Self> {
        Self::find(&format!("@{name}"))
    }

    fn is_exported(&self) -> bool {
        self.assembly.starts_with("define ") && !self.assembly.starts_with("define internal ")
    }
}

/// The label of each function that the library has given to a module.
pub const LABEL: &str = "ferrocl.built_in";

pub fn is_built_in(function: Value) -> bool {
    function.has_label(LABEL)
}

/// Whether a program may call `function`.
pub fn defines(function: &str) -> bool {
    Entry::function(function).is_some_and(|entry| entry.is_exported())
}

/// Whether a program may call `function`, and it returns the type that LLVM writes as `result`.
pub fn defines_returning(function: &str, result: &str) -> bool {
    let head = Entry::function(function)
        .filter(Entry::is_exported)
        .and_then(|entry| entry.assembly.split_once(" @"));
    head.is_some_and(|(head, _)| head.ends_with(&format!(" {result}")))
}

/// Some built-in functions, with all that they need.
pub struct Excerpt(BTreeMap<&'static str, Entry>);

impl Excerpt {
    /// Skips the functions that the library lacks.
    pub fn of(functions: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut pending: Vec<_> =
            functions.into_iter().filter_map(|name| Entry::function(name.as_ref())).collect();
        let mut entries = BTreeMap::new();
        while let Some(entry) = pending.pop() {
            if entries.insert(entry.name, entry).is_none() {
                let unseen = entry.mentions.split_whitespace().filter(|name| !entries.contains_key(name));
                pending.extend(unseen.filter_map(Entry::find));
            }
        }
        Self(entries)
    }

    /// Whether any of the functions reaches one whose name starts so.
    pub fn reaches(&self, prefix: &str) -> bool {
        self.0.keys().any(|name| name.strip_prefix('@').is_some_and(|name| name.starts_with(prefix)))
    }

    /// The built-ins that a module declares, as a module of their own.
    pub fn for_declarations<'c>(unit: &Unit<'c>) -> Result<Unit<'c>, String> {
        let declared: Vec<_> = unit.functions().filter(Value::is_declaration).collect();
        unit.parse_sibling(&Self::of(declared.iter().map(Value::name)).assembly())
    }

    /// The order of the sigils puts types before the functions that need their sizes.
    pub fn assembly(&self) -> String {
        self.0.values().map(|entry| entry.assembly).collect()
    }
}

#[cfg(test)]
mod agreement;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_entry_is_found() {
        let names: Vec<_> = ENTRIES.split('\0').filter_map(|entry| entry.split_whitespace().next()).collect();
        assert!(names.len() > 1000);
        for name in names {
            assert_eq!(Entry::find(name).map(|entry| entry.name), Some(name));
        }
        assert!(Entry::find("").is_none() && Entry::find("@absent").is_none() && Entry::find("~").is_none());
    }
}
