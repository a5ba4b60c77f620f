//! A line of the user's source, for a terminal.

use ferrocl_abi::check::Position;

/// A longer line is cut to about this many characters around the place.
const WIDTH: usize = 160;

/// The line, and a mark under the column. Empty if the line is not known.
pub fn excerpt(Position { text, column, .. }: &Position) -> String {
    let (before, after) = text.split_at(text.floor_char_boundary((*column as usize).saturating_sub(1)));
    let before = before.trim_start();
    let before = printable(&before[before.floor_char_boundary(before.len().saturating_sub(WIDTH / 2))..]);
    let after =
        printable(after[..after.floor_char_boundary(WIDTH - before.chars().count().min(WIDTH))].trim_end());
    if text.is_empty() {
        String::new()
    } else {
        format!("    {before}{after}\n    {}^\n", " ".repeat(before.chars().count()))
    }
}

/// Leaves nothing that a terminal would obey.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(text: &str, column: u32) -> String {
        excerpt(&Position { text: text.into(), column, ..Position::default() })
    }

    #[test]
    fn the_mark_follows_characters_and_not_bytes() {
        assert_eq!(shown("\t/* é */\ta = 1;\x1b[2J", 11), "    /* é */ a = 1; [2J\n            ^\n");
    }

    #[test]
    fn a_long_line_is_cut_around_the_place() {
        let text = shown(&["a".repeat(5000), "b".repeat(5000)].concat(), 5001);
        assert_eq!(text.lines().next().unwrap().trim(), ["a".repeat(80), "b".repeat(80)].concat());
    }
}
