//! The ids, variables, arrays and buffers that a random kernel may use.

use ferrocl_abi::ALIGNMENT;
use ferrocl_ir::Scalar;

use super::control::{MAX_LOOPS, MAX_TRIPS};
use super::scope::{Counter, Place, Pointer, Role, Scope, Term};
use super::statement::{ATOMIC_OPERATIONS, BARRIER, SMALL_BUFFER};
use super::types::{INT, Type, UINT, ULONG};

impl Scope<'_> {
    pub fn declare_everything(&mut self) {
        let mut part = |count: usize, declare: fn(&mut Self, usize)| {
            (0..count).for_each(|number| self.tape.nested("declaration", || declare(self, number)));
        };
        part(1, |scope, _| scope.arguments());
        part(1, |scope, _| scope.ids());
        part(1, |scope, _| scope.edge_arguments());
        part(3, Self::input);
        part(1, |scope, _| scope.images());
        part(1, |scope, _| scope.structure_argument());
        part(1, |scope, _| scope.cursor());
        part(2, Self::uniform_variable);
        part(4, Self::private_variable);
        part(1, |scope, _| scope.array());
        part(1, |scope, _| scope.aggregates());
        part(2, Self::output);
        part(1, |scope, _| scope.roaming());
        part(1, |scope, _| scope.misaligned_places());
        part(2, Self::counter);
        part(1, |scope, _| scope.locks());
        part(2, Self::shared);
        let (items, groups) = (self.program.items(), self.program.groups());
        let plain = [("result", items), ("spread", 3 * items), ("per_group", 4 * groups)];
        let small = ["once", "flags", "audit", "sums", "swapped"].map(|name| (name, SMALL_BUFFER));
        plain
            .into_iter()
            .chain(small)
            .for_each(|(name, length)| self.buffer(name, "global", UINT, length, ""));
    }

    /// `contents` is the rest of its directive.
    pub fn buffer(&self, name: &str, space: &str, ty: Type, length: u64, contents: &str) {
        let kind = space.trim_start_matches("const ");
        let directive = format!("//> {kind} {name} {}[{}]{contents}\n", ty.scalar, length * ty.width);
        self.program.declare(name, format!("{space} {ty} *"), directive, String::new());
    }

    fn term_variable(
        &mut self,
        name: &str,
        ty: &str,
        value: impl std::fmt::Display,
        max: u64,
        uniform: bool,
    ) {
        self.program.declare_variable(name, ty, value);
        self.terms.push(Term { text: name.into(), max, uniform });
    }

    /// The first two terms are `n0` and `n1`, whose maximum is their value.
    fn arguments(&mut self) {
        let declare = |name: &str, ty: Type, value: u64| {
            self.program.declare_value(name, ty, &format!("{} = {value}", ty.scalar));
        };
        for name in ["n0", "n1"] {
            let value = self.tape.pick(&[1, 0, 2, 3, 4, 7, 16, 33, 64]);
            declare(name, INT, value);
            self.terms.push(Term { text: name.into(), max: value, uniform: true });
        }
        declare("big", UINT, self.tape.pick(&[1 << 32, 1 << 31]) - self.tape.range(1..=40));
        declare("pitch", INT, self.program.range.global_size[0]);
    }

    fn ids(&mut self) {
        let (program, tape) = (self.program, self.tape);
        let range = program.range;
        let ty = tape.weighted(&[(5, "int"), (3, "uint"), (2, "size_t"), (1, "long")]);
        let dims = 0..range.work_dim as usize;
        let asks = tape.chance(60) || program.has_partial_groups();
        let sizes = |query: &str, sizes: [u64; 3]| {
            [0, 1, 2].map(|dim| if asks { format!("({ty}){query}({dim})") } else { sizes[dim].to_string() })
        };
        let linear = |ids: [&str; 3], sizes: &[String; 3]| {
            let outer = dims.clone().rev().skip(1);
            outer.fold(ids[dims.end - 1].to_string(), |sum, dim| {
                format!("({sum} * {} + {})", sizes[dim], ids[dim])
            })
        };
        let from_groups = tape.chance(30) && program.grouped;
        let whole_size = if program.modern { "get_enqueued_local_size" } else { "get_local_size" };
        for dim in dims.clone() {
            let offset = if range.global_offset[dim] == 0 {
                String::new()
            } else {
                format!(" - get_global_offset({dim})")
            };
            let value = match from_groups {
                true => format!("get_group_id({dim}) * {whole_size}({dim}) + get_local_id({dim})"),
                false => format!("get_global_id({dim}){offset}"),
            };
            self.term_variable(["x", "y", "z"][dim], ty, value, range.global_size[dim] - 1, false);
        }
        let mut global = sizes("get_global_size", range.global_size);
        if tape.chance(30) {
            global[0] = "pitch".into();
        }
        self.term_variable("item", ty, linear(["x", "y", "z"], &global), program.items() - 1, false);
        program.declare_variable("items", ty, global[dims.clone()].join(" * "));
        program.declare_variable("j", ty, 0);
        for level in 0..MAX_LOOPS {
            program.declare_variable(&format!("trips{level}"), "int", 0);
            program.declare_variable(&format!("i{level}"), "int", 0);
        }
        self.terms.push(Term { text: "i0".into(), max: MAX_TRIPS, uniform: false });
        if program.grouped {
            let (local, names) = (sizes("get_local_size", range.local_size), ["lx", "ly", "lz"]);
            for dim in dims.clone() {
                self.term_variable(
                    names[dim],
                    ty,
                    format!("get_local_id({dim})"),
                    range.local_size[dim] - 1,
                    false,
                );
            }
            self.term_variable("lid", ty, linear(names, &local), program.group_items() - 1, false);
            program.declare_variable("group_items", ty, local[dims.clone()].join(" * "));
            let ids = ["get_group_id(0)", "get_group_id(1)", "get_group_id(2)"];
            let group = linear(ids, &sizes("get_num_groups", range.group_count()));
            self.term_variable("group", ty, group, program.groups() - 1, true);
        }
    }

    /// Declares a buffer, and gives the patterns that reach an element. `index` contains `@`.
    fn elements(&self, name: &str, space: &str, ty: Type, length: u64, index: &str, role: Role) -> Place {
        let contents = self.random_contents();
        // A three-component store may write anything to the fourth.
        if ty.width > 1 && (self.tape.chance(30) || ty.width == 3) {
            self.buffer(name, space, ty.element(), length * ty.width, &contents);
            let read = format!("vload{}({index}, {name})", ty.width);
            let write = format!("vstore{}({}, {index}, {name});\n", ty.width, ty.tidy("#"));
            return Place { ty, length, read, write, role };
        }
        self.buffer(name, space, ty, length, &contents);
        Place::plain(ty, length, &format!("{name}[{index}]"), role)
    }

    fn input(&mut self, number: usize) {
        let (name, ty) = (format!("in{number}"), self.program.any_type());
        let space = self.tape.weighted(&[(4, "const global"), (1, "constant")]);
        let place =
            self.elements(&name, space, ty, self.tape.pick(&[128, 1024, 1536, 4096]), "@", Role::Input);
        self.places.push(place);
    }

    fn cursor(&mut self) {
        const LENGTH: u64 = 1024;
        const REACH: u64 = 8;
        let ty = self.program.any_type().element();
        let targets = ["left", "right"].map(|name| (name, LENGTH - REACH + 1));
        targets
            .iter()
            .for_each(|(name, _)| self.buffer(name, "const global", ty, LENGTH, &self.random_contents()));
        let pointer = format!("const global {ty} *");
        self.program.declare_variable("cursor", &pointer, "left");
        self.pointers.push(Pointer { name: "cursor", ty: pointer, targets: targets.into() });
        self.places.push(Place::plain(ty, REACH, "cursor[@]", Role::Cursor));
    }

    fn uniform_variable(&mut self, number: usize) {
        let (name, ty) = (format!("u{number}"), self.program.any_type());
        self.program.declare_variable(&name, ty, self.expression(ty, true, 0));
        self.places.push(Place::plain(ty, 1, &name, Role::Uniform));
    }

    fn private_variable(&mut self, number: usize) {
        let (name, ty) = (format!("v{number}"), self.program.any_type());
        match self.tape.chance(8) {
            true => self.program.declare(&name, ty, String::new(), format!("{ty} {name};\n")),
            false => self.program.declare_variable(&name, ty, self.expression(ty, self.tape.chance(40), 0)),
        }
        self.places.push(Place::plain(ty, 1, &name, Role::Private));
        if ty.width > 1 && self.tape.chance(60) {
            self.places.push(self.components(&name, ty));
        }
    }

    fn array(&mut self) {
        let (ty, length) = (self.program.any_type(), self.tape.pick(&[2, 3, 4, 8, 19]));
        let [first, second] = [(); 2].map(|()| self.expression(ty, self.tape.chance(30), 0));
        let setup = match self.tape.chance(50) {
            true => format!(
                "{ty} array[{length}];\nfor (int k = 0; k < {length}; k++) array[k] = k % 3 ? {first} : {second};\n"
            ),
            false => format!("{ty} array[{length}] = {{{first}, {second}}};\n"),
        };
        self.program.declare("array", format!("{ty} *"), String::new(), setup);
        self.places.push(Place::plain(ty, length, "array[@]", Role::Private));
        if self.tape.chance(30) {
            self.program.declare(
                "pair",
                format!("{ty} *"),
                String::new(),
                format!("{ty} pair[2] = {{{second}, {first}}};\n"),
            );
            self.program.declare_variable("pointer", format!("{ty} *"), "pair");
            self.pointers.push(Pointer {
                name: "pointer",
                ty: format!("{ty} *"),
                targets: vec![("array", length - 1), ("pair", 1)],
            });
            self.places.push(Place::plain(ty, 2, "pointer[@]", Role::Private));
        }
    }

    /// Structures, and a union for accesses of mixed sizes.
    fn aggregates(&mut self) {
        let [head, tail] = [(); 2].map(|()| self.program.any_type());
        let types = format!(
            "typedef struct {{ {head} head; uchar tag; {tail} tail[3]; }} Record;\n\
             typedef union {{ ulong longs[2]; uint ints[4]; ushort shorts[8]; uchar bytes[16]; }} Mixed;\n"
        );
        self.program.define(&types);
        let [first, second] = [head, ULONG].map(|ty| self.expression(ty, false, 0));
        let setup = format!("Record records[2] = {{{{{first}, 1}}, {{.tag = 2}}}};\n");
        self.program.declare("records", "Record *", String::new(), setup);
        self.program.declare_variable("mixed", "Mixed", format!("{{{{{second}, 0x0123456789abcdef}}}}"));
        let sized = |scalar| Type { scalar, ..UINT };
        let record = [
            (head, 2, "records[@].head"),
            (tail, 3, "records[1].tail[@]"),
            (sized(Scalar::I8), 2, "records[@].tag"),
        ];
        let mixed = [
            (ULONG, 2, "mixed.longs[@]"),
            (UINT, 4, "mixed.ints[@]"),
            (sized(Scalar::I16), 8, "mixed.shorts[@]"),
            (sized(Scalar::I8), 16, "mixed.bytes[@]"),
        ];
        for members in [&record[..], &mixed] {
            let used = if self.tape.chance(25) { members } else { &[] };
            self.places.extend(
                used.iter().map(|&(ty, length, pattern)| Place::plain(ty, length, pattern, Role::Private)),
            );
        }
    }

    /// Some kernels only read it, and others write their own copies.
    fn structure_argument(&mut self) {
        let (head, tail) = (self.program.any_type(), self.program.any_type().element());
        let end = (2 * head.bytes()).next_multiple_of(tail.bytes()) + 3 * tail.bytes();
        let bytes = end.next_multiple_of(head.bytes().max(tail.bytes()));
        self.program
            .define(&format!("typedef struct {{ uchar tag; {head} head; {tail} tail[3]; }} Parcel;\n"));
        self.program.declare_value("parcel", "Parcel", &format!("i8[{bytes}] = random"));
        let role = self.tape.pick(&[Role::Cursor, Role::Private]);
        if self.tape.chance(25) {
            self.places.push(Place::plain(head, 1, "parcel.head", role));
            self.places.push(Place::plain(tail, 3, "parcel.tail[@]", role));
        }
    }

    /// A buffer in which each work-item has a few elements of its own.
    fn output(&mut self, number: usize) {
        let (tape, items, range) = (self.tape, self.program.items(), self.program.range);
        let (ty, slots) = (self.program.any_type(), tape.weighted(&[(5, 1), (2, 2), (1, 3), (1, 4)]));
        let cut = tape.range(1..=20).min(items - 1);
        let (owner, owners, guard) =
            match tape.weighted(&[(5, 0), (1, 1), (1, 2), (1, 3), (1, 4), (2, 5), (2, 6), (1, 7)]) {
                1 => ("(items - 1 - item)".into(), items, None),
                2 => (format!("(item ^ {})", cut % 8), items.next_multiple_of(8), None),
                3 if items <= 256 => (format!("(uchar)(item + {})", 256 - cut), 256, None),
                4 if range.work_dim == 2 => (format!("(x * {} + y)", range.global_size[1]), items, None),
                5 => ("item".into(), items - cut, Some(format!("item < {}", items - cut))),
                6 => (format!("((uint)item - {cut})"), items - cut, Some(format!("item >= {cut}"))),
                7 => ("(item / 2)".into(), items.div_ceil(2), Some("item % 2 == 0".into())),
                _ => ("item".to_string(), items, None),
            };
        let index = match tape.chance(50) {
            _ if slots == 1 => owner,
            true => format!("@ * {owners} + {owner}"),
            false => format!("{owner} * {slots} + @"),
        };
        // Padding in front makes the last element touch the guard page.
        let length = (owners * slots).next_multiple_of(ALIGNMENT as u64);
        let index = if tape.chance(50) { format!("{index} + {}", length - owners * slots) } else { index };
        let mut place = Place {
            length: slots,
            ..self.elements(&format!("out{number}"), "global", ty, length, &index, Role::Own)
        };
        if let Some(guard) = guard {
            place.read = format!("({ty})({guard} ? {} : ({ty})0)", place.read);
            place.write = format!("if ({guard}) {}", place.write);
        }
        self.places.push(place.clone());
        if tape.chance(25) {
            tape.nested("twin", || self.twin(place, number));
        }
    }

    /// A generic pointer to words of the work-item's own, in any space.
    fn roaming(&mut self) {
        let (program, items) = (self.program, self.program.items());
        if !program.modern || !self.tape.chance(50) {
            return;
        }
        program.declare("near", "uint *", String::new(), "uint near[4] = {1, 2, 3, 4};\n".into());
        self.buffer("owned", "global", UINT, 4 * items, " = random");
        program.declare_variable("far", "global uint *", "owned + 4 * item");
        program.define(&format!("uint kept[{}] = {{5, 6, 7}};\n", 4 * items));
        program.declare_variable("lasting", "uint *", "kept + 4 * item");
        let mut targets = vec![("near", 3), ("far", 3), ("lasting", 3)];
        if program.grouped {
            let setup = format!(
                "local uint lent[{}];\nlocal uint *loan = lent + 4 * lid;\nvstore4((uint4)9, 0, loan);\n",
                4 * program.group_items()
            );
            program.declare("loan", "local uint *", String::new(), setup);
            targets.push(("loan", 3));
        }
        program.declare_variable("roaming", "uint *", self.tape.pick(&targets).0);
        self.pointers.extend(vec![Pointer { name: "roaming", ty: "uint *".into(), targets }; 3]);
        self.places.extend(vec![Place::plain(UINT, 2, "roaming[@]", Role::Private); 2]);
    }

    fn counter(&mut self, number: usize) {
        let (name, operation) = (format!("counts{number}"), self.tape.pick(&ATOMIC_OPERATIONS));
        let signed = self.tape.chance(50) && matches!(operation, "min" | "max");
        let ty = Type { signed, ..self.tape.weighted(&[(4, UINT), (1, ULONG)]) };
        let length = self.tape.pick(&[1, 5, 32, 512]);
        self.buffer(&name, "global", ty, length, " = random");
        self.counters.push(Counter { name, ty, length, operation, audited: self.tape.chance(50) });
    }

    fn shared(&mut self, number: usize) {
        if !self.program.grouped {
            return;
        }
        let (name, length) = (format!("shared{number}"), self.program.group_items());
        let ty = self.program.any_type();
        let ty = if number == 0 || ty.width == 3 { UINT } else { ty };
        let home = self.tape.weighted(&[(3, "variable"), (2, "local"), (1, "global")]);
        let index = if home == "global" { format!("group * {length} + @") } else { "@".into() };
        let place = Place::plain(ty, length, &format!("{name}[{index}]"), Role::Shared);
        let value = self.expression(ty, false, 0);
        let fill = match self.program.has_partial_groups() {
            true => format!("for (int k = lid; k < {length}; k += group_items) {}", place.store("k", &value)),
            false => place.store("lid", &value),
        } + BARRIER;
        if home == "variable" {
            self.program.declare(
                &name,
                format!("local {ty} *"),
                String::new(),
                format!("local {ty} {name}[{length}];\n{fill}"),
            );
        } else {
            self.buffer(
                &name,
                home,
                ty,
                if home == "global" { self.program.groups() * length } else { length },
                "",
            );
            self.program.declarations.borrow_mut().last_mut().expect("the buffer").setup = fill;
        }
        self.places.push(place);
    }
}
