//! What the code at one point of a random kernel may use, and the names that it has to declare.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;

use ferrocl_ir::interpret::NdRange;

use super::lock::Lock;
use super::tape::Tape;
use super::types::Type;

/// What all of one kernel shares.
pub struct Program<'a> {
    pub tape: &'a Tape,
    pub range: NdRange,
    /// Whether it may use work-groups and barriers.
    pub grouped: bool,
    /// Whether it is OpenCL C 3.0, in which a plain pointer is generic.
    pub modern: bool,
    /// Whether some of a group may return while others go on to a barrier.
    pub has_early_exits: bool,
    /// Whether buffers and pointers may be misaligned.
    pub is_misaligned: bool,
    /// How it takes its locks, if it has any.
    pub lock: Option<Lock>,
    /// Once these are used up, each open block gets one more. Small kernels compile fast.
    pub statements_left: Cell<u32>,
    /// A kernel keeps to a few types, so that it is not all conversions.
    pub palette: Vec<Type>,
    /// Each may use the ones before it. Those that nothing uses are left out.
    pub declarations: RefCell<Vec<Declaration>>,
    pub functions: RefCell<String>,
    pub next_number: Cell<u32>,
}

pub struct Declaration {
    pub name: String,
    /// Its type as a function's parameter.
    pub ty: String,
    /// The directive that makes it an argument of the kernel, or nothing.
    pub directive: String,
    /// Statements for the start of the kernel.
    pub setup: String,
}

/// A small integer that is never negative, of the kind that indices are made of.
#[derive(Clone)]
pub struct Term {
    pub text: String,
    pub max: u64,
    pub uniform: bool,
}

/// A variable or an array. In its patterns `@` stands for an index and `#` for a value.
#[derive(Clone)]
pub struct Place {
    pub ty: Type,
    pub length: u64,
    pub read: String,
    pub write: String,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Input,
    /// A short input, which may differ between work-items.
    Cursor,
    /// A variable that holds the same value in all of a group.
    Uniform,
    Private,
    /// Memory that only this work-item touches.
    Own,
    /// An element for each work-item of the group. Any may read it; writes have barriers around them.
    Shared,
}

/// An array that is only ever updated by one atomic operation, which commutes.
#[derive(Clone)]
pub struct Counter {
    pub name: String,
    pub ty: Type,
    pub length: u64,
    pub operation: &'static str,
    /// Every update uses the old value, or none does.
    pub audited: bool,
}

/// A variable that may be pointed into any of some arrays.
#[derive(Clone)]
pub struct Pointer {
    pub name: &'static str,
    pub ty: String,
    /// Each array, and the number of places in it that leave enough room after them.
    pub targets: Vec<(&'static str, u64)>,
}

/// A statement that leaves a loop, a switch, a block or the function.
#[derive(Clone)]
pub struct Exit {
    pub statement: String,
    /// It may skip a barrier, so all of a group must take it or none.
    pub together: bool,
}

#[derive(Clone)]
pub struct Scope<'a> {
    pub program: &'a Program<'a>,
    pub tape: &'a Tape,
    pub terms: Vec<Term>,
    pub places: Vec<Place>,
    pub counters: Vec<Counter>,
    pub pointers: Vec<Pointer>,
    /// Pairs of ways to the same memory.
    pub twins: Vec<[Place; 2]>,
    pub exits: Vec<Exit>,
    /// All of a group comes here or none of it.
    pub together: bool,
    pub loops: usize,
    pub depth: usize,
}

impl Program<'_> {
    pub fn items(&self) -> u64 {
        self.range.global_size.iter().product()
    }

    /// Of a whole group.
    pub fn group_items(&self) -> u64 {
        self.range.local_size.iter().product()
    }

    pub fn groups(&self) -> u64 {
        self.range.group_count().iter().product()
    }

    pub fn has_partial_groups(&self) -> bool {
        self.groups() * self.group_items() != self.items()
    }

    pub fn any_type(&self) -> Type {
        self.tape.pick(&self.palette)
    }

    pub fn fresh_name(&self, prefix: &str) -> String {
        format!("{prefix}{}", self.next_number.replace(self.next_number.get() + 1))
    }

    pub fn declare(&self, name: &str, ty: impl ToString, directive: String, setup: String) {
        self.declarations.borrow_mut().push(Declaration {
            name: name.into(),
            ty: ty.to_string(),
            directive,
            setup,
        });
    }

    /// An argument that is passed by value. `contents` is the rest of its directive.
    pub fn declare_value(&self, name: &str, ty: impl ToString, contents: &str) {
        self.declare(name, ty, format!("//> value {name} {contents}\n"), String::new());
    }

    /// Adds a line or a function in front of the kernel.
    pub fn define(&self, text: &str) {
        self.functions.borrow_mut().push_str(text);
    }

    pub fn declare_variable(&self, name: &str, ty: impl ToString, value: impl std::fmt::Display) {
        let ty = ty.to_string();
        self.declare(name, &ty, String::new(), format!("{ty} {name} = {value};\n"));
    }
}

impl Place {
    /// One that an assignment can write.
    pub fn plain(ty: Type, length: u64, pattern: &str, role: Role) -> Self {
        let value = if matches!(role, Role::Own | Role::Shared) { ty.tidy("#") } else { "#".into() };
        Self { ty, length, read: pattern.into(), write: format!("{pattern} = {value};\n"), role }
    }

    pub fn load(&self, index: &str) -> String {
        self.read.replace('@', index)
    }

    pub fn store(&self, index: &str, value: &str) -> String {
        self.write.replace('@', index).replace('#', value)
    }
}

impl Scope<'_> {
    /// The scope inside a statement, which keeps the group together only if it is uniform.
    pub fn inner(&self, uniform: bool) -> Self {
        let mut inner = Self { together: self.together && uniform, depth: self.depth + 1, ..self.clone() };
        inner.exits.retain(|exit| uniform || !exit.together);
        inner
    }

    /// Adds an exit, which hides an outer one that is spelled the same.
    pub fn with_exit(mut self, statement: &str) -> Self {
        self.exits.retain(|exit| exit.statement != statement);
        self.exits.push(Exit { statement: statement.into(), together: self.together });
        self
    }

    /// Picks a role by its weight and then a place that has it, so that many variables do not crowd
    /// out a few buffers.
    pub fn place(&self, weights: &[(u32, Role)]) -> Option<Place> {
        let count = |role| self.places.iter().filter(|place| place.role == role).count() as u32;
        let weight = |role| {
            weights
                .iter()
                .find(|entry| entry.1 == role)
                .map_or(0, |entry| (12 * entry.0).div_ceil(count(role)))
        };
        let places: Vec<_> = self.places.iter().map(|place| (weight(place.role), place)).collect();
        places.iter().any(|entry| entry.0 > 0).then(|| self.tape.weighted(&places).clone())
    }
}

pub fn identifiers(code: &str) -> HashSet<&str> {
    code.split(|c: char| !c.is_alphanumeric() && c != '_').collect()
}
