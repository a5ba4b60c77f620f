//! What ties a module to the program's text. No result depends on it.

use cranelift_entity::SecondaryMap;
use ferrocl_abi::check::Position;

use crate::{FunctionId, Variable};

/// The default is nowhere.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Location {
    /// A position in [`SourceMap::files`].
    pub file: u16,
    pub line: u32,
    pub column: u16,
}

impl Location {
    pub fn is_known(self) -> bool {
        self.line != 0
    }
}

/// Files and names are known only of a program that was built with `-g`.
#[derive(Clone, Debug, Default)]
pub struct SourceMap {
    pub files: Vec<File>,
    pub variable_names: SecondaryMap<Variable, Option<String>>,
    pub segment_variables: Vec<SegmentVariable>,
    pub is_built_in: SecondaryMap<FunctionId, bool>,
}

#[derive(Clone, Debug)]
pub struct File {
    pub name: String,
    pub lines: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SegmentVariable {
    pub name: Option<String>,
    pub offset: u64,
    pub size: u64,
    pub is_read_only: bool,
}

impl SourceMap {
    pub fn position(&self, location: Location) -> Position {
        if !location.is_known() {
            return Position::default();
        }
        let (File { name, lines }, line) = (&self.files[usize::from(location.file)], location.line);
        let text = lines.get(line as usize - 1).cloned().unwrap_or_default();
        Position { file: name.clone(), line, column: location.column.into(), text }
    }
}
