//! Blocks, and the statements that write memory.

use std::mem;

use super::control::MAX_LOOPS;
use super::scope::{Counter, Place, Role, Scope};
use super::types::UINT;

const MAX_DEPTH: usize = 3;

pub const BARRIER: &str = "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);\n";

const FENCE: &str =
    "atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_seq_cst, memory_scope_device);\n";

/// The length of `flags`, and of `once`.
pub const SMALL_BUFFER: u64 = 32;

pub const ATOMIC_OPERATIONS: [&str; 8] = ["add", "add", "sub", "min", "max", "and", "or", "xor"];

type Writer<S> = fn(&S) -> String;

impl Scope<'_> {
    pub fn block(&self) -> String {
        let lengths = if self.depth == 0 { 1..=4 } else { 1..=3 };
        let (left, mut is_first) = (&self.program.statements_left, true);
        let mut statement = || match mem::take(&mut is_first) || left.get() > 0 {
            true => {
                left.set(left.get().saturating_sub(1));
                self.statement()
            }
            false => String::new(),
        };
        self.tape.list(lengths, || self.tape.nested("statement", &mut statement)).concat()
    }

    fn statement(&self) -> String {
        let nests = MAX_DEPTH.saturating_sub(self.depth) as u32
            * u32::from(self.program.statements_left.get() > 0 || self.depth == 0);
        let loops = nests * u32::from(self.loops < MAX_LOOPS);
        let synchronizes = u32::from(self.together && self.program.grouped);
        let shares = synchronizes * u32::from(self.places.iter().any(|place| place.role == Role::Shared));
        let statements: [(u32, Writer<Self>); _] = [
            (30, Self::assignment),
            (5 * nests, Self::conditional),
            (5 * loops, Self::counted_loop),
            (loops, Self::irreducible_loop),
            (loops * u32::from(self.loops == 0), Self::strided_loop),
            (nests, Self::switch),
            (nests, Self::labelled_block),
            (2 * nests, Self::call),
            (3 * self.exits.len().min(3) as u32, Self::exit),
            (3, Self::neighbours),
            (2, Self::walk),
            (3, Self::point),
            (3, Self::unwritten),
            (nests, Self::assumption),
            (25 * self.twins.len().min(1) as u32, Self::through_both),
            (60 * u32::from(self.program.lock.is_some()), Self::critical_section),
            (1, Self::image_write),
            (4, Self::atomic),
            (3, Self::store_by_one),
            (1, Self::flag),
            (3, Self::replace),
            (1, Self::float_sum),
            (1, Self::swap),
            (8 * synchronizes * u32::from(self.program.modern), Self::among_lanes),
            (
                synchronizes * u32::from(self.program.modern && !self.program.has_early_exits),
                Self::collective,
            ),
            (1, Self::copy_record),
            (u32::from(self.program.modern), |_| FENCE.into()),
            (synchronizes * u32::from(self.program.modern), |_| {
                "sub_group_barrier(CLK_LOCAL_MEM_FENCE);\n".into()
            }),
            (u32::from(self.depth > 0), Self::print),
            (8 * synchronizes, |_| BARRIER.into()),
            (4 * shares * nests, Self::exchange),
            (3 * shares, Self::tree),
        ];
        self.tape.weighted(&statements)(self)
    }

    fn assignment(&self) -> String {
        let roles = [(5, Role::Private), (4, Role::Own), (u32::from(self.together), Role::Uniform)];
        self.assign(&self.place(&roles).expect("there is always a variable"))
    }

    /// Mostly an update, so that what came before still shows in the result.
    pub fn assign(&self, place: &Place) -> String {
        let [uniform_index, uniform_value] = [(); 2].map(|()| self.tape.chance(25));
        let uniform = uniform_value || place.role == Role::Uniform;
        let index = format!("({})", self.index(place.length, uniform_index));
        let value = match self.tape.chance(60) {
            true => self.operation(place.ty, &place.load(&index), || self.expression(place.ty, uniform, 1)),
            false => self.expression(place.ty, uniform, 2),
        };
        place.store(&index, &value)
    }

    /// Uses what a place held before it was written.
    fn replace(&self) -> String {
        let (place, to) =
            (self.place(&[(1, Role::Own)]).expect("there is always an output"), self.variable());
        let index = format!("({})", self.index(place.length, self.tape.chance(50)));
        let overwrite = place.store(&index, &self.expression(place.ty, self.tape.chance(30), 1));
        let value = self.operation(to.ty, &to.ty.convert(self.tape, place.ty, "was"), || to.load("0"));
        format!("{{\n{} was = {};\n{overwrite}{}}}\n", place.ty, place.load(&index), to.store("0", &value))
    }

    /// The start of `count` elements of an array. It often has a stride that keeps the runs apart.
    fn run_in(&self, array: &Place, count: u64) -> String {
        let stride = self.tape.pick(&[count, count, count + 1, 1]);
        format!("({}) * {stride}", self.index((array.length - count) / stride + 1, false))
    }

    /// Accesses that lie next to each other, in any order.
    fn neighbours(&self) -> String {
        let arrays = [(3, Role::Input), (2, Role::Own), (1, Role::Private), (1, Role::Shared)];
        let (from, to) = (self.place(&arrays).expect("there is always an input"), self.variable_or_buffer());
        let count = self.tape.range(2..=5).min(from.length);
        let (start, first) = (self.run_in(&from, count), self.tape.range(0..=4));
        let step = |at: u64| {
            let at = at + first;
            let value = to.ty.convert(self.tape, from.ty, &from.load(&format!("({start} + {})", at % count)));
            let index = (at % to.length).to_string();
            to.store(&index, &self.operation(to.ty, &value, || to.load(&index)))
        };
        (0..count).map(step).collect()
    }

    /// A loop in which each work-item reads along a row of its own.
    fn walk(&self) -> String {
        let (from, to) =
            (self.place(&[(1, Role::Input)]).expect("there is always an input"), self.variable());
        let (bound, count) =
            self.tape.pick(&[("n0", self.terms[0].max), ("n1", self.terms[1].max), ("37", 37)]);
        let element = from.load(&format!("({} + k)", self.run_in(&from, count.max(1))));
        let value = self.operation(to.ty, &to.ty.convert(self.tape, from.ty, &element), || to.load("0"));
        format!("for (int k = 0; k < {bound}; k++) {}", to.store("0", &value))
    }

    fn point(&self) -> String {
        let pointer = self.tape.pick(&self.pointers);
        let (array, starts) = self.tape.pick(&pointer.targets);
        let (name, ty, index) = (pointer.name, pointer.ty, self.index(starts, self.tape.chance(30)));
        match self.tape.chance(30) {
            true => format!("{name} = ({ty})((ulong)({ty}){array} + ({index}) * sizeof *{name});\n"),
            false => format!("{name} = &{array}[{index}];\n"),
        }
    }

    pub fn variable(&self) -> Place {
        self.place(&[(1, Role::Private)]).expect("there is always a variable")
    }

    fn variable_or_buffer(&self) -> Place {
        self.place(&[(1, Role::Private), (1, Role::Own)]).expect("there is always a variable")
    }

    /// The old value depends on the order, but the changes of any function of it add up to one sum.
    fn atomic(&self) -> String {
        let Counter { name, ty, length, operation, audited } = self.tape.pick(&self.counters);
        let [uniform_index, uniform_value] = [(); 2].map(|()| self.tape.chance(40));
        let address = format!("&{name}[{}]", self.index(length, uniform_index));
        let value = self.expression(ty, uniform_value, 1);
        let prefix = if ty.scalar == UINT.scalar { "atomic" } else { "atom" };
        if !audited {
            return format!("{prefix}_{operation}({address}, {value});\n");
        }
        let new = match operation {
            "add" => "old + given".into(),
            "sub" => "old - given".into(),
            "and" => "old & given".into(),
            "or" => "old | given".into(),
            "xor" => "old ^ given".into(),
            _ => format!("{operation}(old, given)"),
        };
        let update = match self.tape.chance(20) {
            false => format!("old = {prefix}_{operation}({address}, given);\n"),
            true => format!(
                "do {{\nold = seen;\nseen = {prefix}_cmpxchg({address}, old, {new});\n}} while (seen != old);\n"
            ),
        };
        let audit = format!("atomic_add(audit, (uint)({new}) * (uint)({new}) - (uint)old * (uint)old);\n");
        format!("{{\n{ty} given = {value}, old, seen = 0;\n{update}{audit}}}\n")
    }

    /// A store to a uniform address, under a guard that one work-item passes.
    fn store_by_one(&self) -> String {
        let program = self.program;
        let value = self.expression(UINT, false, 1);
        let (slot, by_group) = (self.tape.range(0..=3), self.tape.chance(60));
        // Each slot always has the same writer.
        let writer = |count: u64| [0, count - 1, count / 2, 1][slot as usize];
        match by_group && program.grouped {
            true => format!(
                "if (lid == {}) per_group[group * 4 + {slot}] += {value};\n",
                writer(program.group_items())
            ),
            false => format!("if (item == {}) once[{slot}] = {value};\n", writer(program.items())),
        }
    }

    /// Small whole numbers add up exactly in any order.
    fn float_sum(&self) -> String {
        if !self.program.modern {
            return self.flag();
        }
        let index = self.index(SMALL_BUFFER, self.tape.chance(50));
        format!(
            "atomic_fetch_add((global atomic_float *)&sums[{index}], (float)({} % 4));\n",
            self.expression(UINT, false, 0)
        )
    }

    /// Each value that is swapped in comes out again, but for the last, and all are alike.
    fn swap(&self) -> String {
        format!(
            "atomic_add(audit, atomic_xchg(&swapped[{}], 3));\n",
            self.index(SMALL_BUFFER, self.tape.chance(50))
        )
    }

    /// Many work-items may write one element, but all write the same.
    fn flag(&self) -> String {
        format!("flags[{}] = 1;\n", self.index(SMALL_BUFFER, self.tape.chance(50)))
    }

    fn copy_record(&self) -> String {
        let [to, from] = [(); 2].map(|()| self.index(2, false));
        format!("records[{to}] = records[{from}];\n")
    }

    fn print(&self) -> String {
        format!("printf(\"%d %u\\n\", (int)item, {});\n", self.expression(UINT, false, 0))
    }

    fn shared_array(&self) -> Place {
        self.place(&[(1, Role::Shared)]).expect("the weight is 0 without one")
    }

    /// Between two barriers, each work-item has one element of a shared array, or all update it atomically.
    fn exchange(&self) -> String {
        let (array, mut inner) = (self.shared_array(), self.inner(true));
        inner.exits.clear();
        inner.places.retain(|place| place.read != array.read);
        let first = if self.tape.chance(50) && array.ty == UINT && !array.read.contains('+') {
            let name = array.read.trim_end_matches("[@]").into();
            let operation = self.tape.pick(&ATOMIC_OPERATIONS);
            inner.counters = vec![Counter {
                name,
                ty: UINT,
                length: array.length,
                operation,
                audited: self.tape.chance(50),
            }];
            inner.atomic()
        } else {
            let index = self.tape.pick(&["lid", "(group_items - 1 - lid)", "((lid + 1) % group_items)"]);
            let own = Place {
                length: 1,
                read: array.load(index),
                write: array.store(index, "#"),
                role: Role::Own,
                ..array
            };
            inner.places.push(own.clone());
            inner.assign(&own)
        };
        format!("{BARRIER}{first}{}{BARRIER}", inner.block())
    }

    /// A reduction or a scan over a shared array.
    fn tree(&self) -> String {
        let array = self.shared_array();
        let ty = array.ty;
        let combine =
            |other: &str| array.store("lid", &self.operation(ty, &array.load("lid"), || other.into()));
        if self.tape.chance(40) {
            let (earlier, update) = (array.load("lid - step"), combine("earlier"));
            return format!(
                "for (int step = 1; step < group_items; step *= 2) {{\n\
                 {ty} earlier = lid >= step ? {earlier} : ({ty})0;\n{BARRIER}{update}{BARRIER}}}\n"
            );
        }
        let update = combine(&array.load("lid + step"));
        format!(
            "{BARRIER}for (int step = group_items / 2; step > 0; step >>= 1) {{\nif (lid < step) {update}{BARRIER}}}\n"
        )
    }
}
