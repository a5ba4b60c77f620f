//! Where instructions stand in the source.

use ferrocl_ir::Location;
use ferrocl_ir::source::File;

use super::ModuleImporter;
use crate::front::without_memory_folder;
use crate::llvm::Value;

impl<'m> ModuleImporter<'m> {
    pub fn location(&mut self, instruction: Value<'m>) -> Location {
        let Some(origin) = instruction.debug_location() else { return Location::default() };
        let files = &mut self.module.source.files;
        let file = *self.files.entry((origin.file, origin.source)).or_insert_with(|| {
            let name = without_memory_folder(&String::from_utf8_lossy(origin.file.bytes()));
            files.push(File { name, lines: lines(&String::from_utf8_lossy(origin.source.bytes())) });
            files.len() as u16 - 1
        });
        Location { file, line: origin.line, column: origin.column as u16 }
    }
}

/// Each line under the number that Clang gives it, which `#line` can change.
fn lines(text: &str) -> Vec<String> {
    let (mut lines, mut number) = (Vec::new(), 1);
    for line in text.replace("\r\n", "\n").split(['\n', '\r']) {
        let directive =
            line.trim_start().strip_prefix('#').and_then(|rest| rest.trim_start().strip_prefix("line"));
        match directive.and_then(|rest| rest.split_whitespace().next()?.parse::<u16>().ok()) {
            Some(next) => number = usize::from(next.max(1)),
            None => {
                lines.resize(lines.len().max(number), String::new());
                line.clone_into(&mut lines[number - 1]);
                number += 1;
            }
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    #[test]
    fn lines_follow_every_ending_and_directive() {
        assert_eq!(super::lines("a\r\nb\rc\n # line 5\nd"), ["a", "b", "c", "", "d"]);
    }
}
