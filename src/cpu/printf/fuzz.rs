//! Random formats: valid ones against Rust's formatting, and damaged ones against the buffer's bounds.

#[path = "../../../tests/support/fuzzing.rs"]
mod fuzzing;

use fastrand::Rng;

use super::{PRINTF_BUFFER_BYTES, StringReader, render};

/// Appends one conversion to the format, with its slots and its text.
fn add_conversion(rng: &mut Rng, format: &mut String, slots: &mut Vec<u64>, expected: &mut String) {
    let (width, is_left, digits) = (rng.usize(1..30), rng.bool(), rng.usize(..12));
    let (vector, components) = [("", 1), ("v2", 2), ("v3", 3), ("v16", 16)][rng.usize(..4)];
    let (length, bits) = [("hh", 8), ("h", 16), ("hl", 32), ("l", 64)][rng.usize(..4)];
    let letter = rng.choice(['d', 'u', 'x', 'o', 'f']).unwrap();
    let precision = if letter == 'f' { format!(".{digits}") } else { String::new() };
    let flag = if is_left { "-" } else { "" };
    format.push_str(&format!("%{flag}{width}{precision}{vector}{length}{letter} %%"));
    let mut field = |_| {
        let (integer, float) = (fuzzing::edge(rng) & u64::MAX >> (64 - bits), rng.f64() * 1e6 - 5e5);
        slots.push(if letter == 'f' { float.to_bits() } else { integer });
        let text = match letter {
            'd' => (i128::from(integer) - (i128::from(integer >> (bits - 1)) << bits)).to_string(),
            'u' => integer.to_string(),
            'x' => format!("{integer:x}"),
            'o' => format!("{integer:o}"),
            _ => format!("{float:.digits$}"),
        };
        if is_left { format!("{text:<width$}") } else { format!("{text:>width$}") }
    };
    expected.push_str(&((0..components).map(&mut field).collect::<Vec<_>>().join(",") + " %"));
}

#[test]
fn printf_formats() {
    const PIECES: [&str; 16] =
        ["%", "%", "%n", "%s", "%ls", "%c", "%p", "%a", "*", "1$", "#0+", ".", "v4", "L", "99", "\0"];
    fuzzing::fuzz(3000, |rng| {
        let (mut format, mut slots, mut expected) = Default::default();
        (0..rng.usize(1..4)).for_each(|_| add_conversion(rng, &mut format, &mut slots, &mut expected));
        assert_eq!(
            render(format.as_bytes(), &slots, &StringReader::default()),
            Some(expected.into_bytes()),
            "{format}"
        );

        for _ in 0..rng.usize(..4) {
            format.insert_str(rng.usize(..=format.len()), rng.choice(PIECES).unwrap());
        }
        let mut format = format.into_bytes();
        fuzzing::mutate(rng, &mut format);
        let slot = |rng: &mut Rng| if rng.bool() { c"text".as_ptr() as u64 } else { fuzzing::edge(rng) };
        let slots: Vec<_> = (0..rng.usize(..50)).map(|_| slot(rng)).collect();
        let record = render(&format, &slots, &StringReader::default()).unwrap_or_default();
        assert!(record.len() <= PRINTF_BUFFER_BYTES + format.len(), "{}", format.escape_ascii());
    });
}
