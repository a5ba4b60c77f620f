//! Calls of OpenCL C's built-in functions, under the names that Clang gives them.

use super::types::{Form, Type};
use super::value::{Value, emit, list};
use super::{Reader, Result, quoted};
use crate::library;
use crate::llvm::space;

impl Reader<'_> {
    /// `signs` has `s` or `u` for each argument, and its last letter serves the rest. A capital stands for a
    /// pointer to `const`.
    pub fn built_in(&mut self, name: &str, signs: &str, arguments: &[Value], ty: &Type) -> Result<Value> {
        let mut mangler = Mangler { reader: self, seen: Vec::new() };
        let sign = |index: usize| signs.as_bytes()[index.min(signs.len() - 1)];
        let parameters = arguments
            .iter()
            .enumerate()
            .map(|(index, argument)| mangler.parameter(&argument.ty, sign(index)));
        let parameters = parameters.collect::<Result<String>>()?;
        let mangled =
            format!("_Z{}{name}{}", name.len(), if arguments.is_empty() { "v" } else { &parameters });
        self.call_plain(&mangled, arguments, ty).map_err(|_| {
            let types: Vec<_> = arguments.iter().map(|argument| &argument.ty).collect();
            format!("the device has no `{ty} {name}({})`", list(&types))
        })
    }

    /// Calls a function of the library that has no overloads.
    pub fn call_plain(&mut self, name: &str, arguments: &[Value], ty: &Type) -> Result<Value> {
        // LLVM leaves out the first address space.
        if !library::defines_returning(name, ty.to_string().trim_end_matches(" addrspace(0)")) {
            return Err(format!("the device has no `{ty} {name}`"));
        }
        let (name, types) =
            (format!("@{}", quoted(name)), arguments.iter().map(|argument| &argument.ty).collect::<Vec<_>>());
        self.symbols
            .entry(name.clone())
            .or_insert_with(|| (format!("declare spir_func {ty} {name}({})\n", list(&types)), false));
        emit!(self, ty, "call spir_func {ty} {name}({})", list(arguments))
    }
}

/// Writes types by the Itanium C++ ABI, in which one that has been seen is referred to by its place.
struct Mangler<'r, 'm> {
    reader: &'r Reader<'m>,
    seen: Vec<String>,
}

impl Mangler<'_, '_> {
    fn parameter(&mut self, ty: &Type, sign: u8) -> Result<String> {
        let signed = sign.eq_ignore_ascii_case(&b's');
        let Form::Pointer { space, .. } = ty.form else { return self.plain(ty, signed) };
        let pointee = self.plain(&self.reader.pointee(ty)?, signed)?;
        let place = if space == space::PRIVATE { String::new() } else { format!("U3AS{space}") };
        let qualifiers = place + if sign.is_ascii_uppercase() { "K" } else { "" };
        // No built-in has two pointers of one type, so these two only take up places.
        self.seen.resize(self.seen.len() + 1 + usize::from(!qualifiers.is_empty()), String::new());
        Ok(format!("P{qualifiers}{pointee}"))
    }

    fn plain(&mut self, ty: &Type, signed: bool) -> Result<String> {
        let named = |name: &str| format!("{}ocl_{name}", name.len() + 4);
        let text = match &ty.form {
            Form::Integer(bits) => {
                return Ok([["h", "c"], ["t", "s"], ["j", "i"], ["m", "l"]][bits.ilog2() as usize - 3]
                    [usize::from(signed)]
                .into());
            }
            Form::Float(bits) => return Ok(["Dh", "f", "d"][bits.ilog2() as usize - 4].into()),
            Form::Vector(scalar, lanes) => format!("Dv{lanes}_{}", self.plain(scalar, signed)?),
            Form::Image(image) => {
                named(&format!("{}_{}", image.name(), ["ro", "wo", "rw"][image.access as usize]))
            }
            Form::Sampler => named("sampler"),
            Form::Event => named("event"),
            _ => return Err(format!("no built-in function takes {ty}")),
        };
        Ok(match self.seen.iter().position(|seen| *seen == text) {
            Some(0) => "S_".into(),
            Some(place) => format!("S{}_", place - 1),
            None => {
                self.seen.push(text.clone());
                text
            }
        })
    }
}
