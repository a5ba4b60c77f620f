//! The instructions of `OpenCL.std`. Nearly all are a built-in function of the same name.

use spirv::FPRoundingMode;
use spirv::OpenclStd100Op::{self, *};

use super::types::Type;
use super::value::{Value, emit, list};
use super::{Operands, Reader, Result, quoted};
use crate::primitive::PRINTF;

pub fn rounding_suffix(operands: &mut Operands) -> Result<&'static str> {
    Ok(["_rte", "_rtz", "_rtp", "_rtn"][operands.choice(FPRoundingMode::from_u32)? as usize])
}

/// What ends the name of a function for vectors.
pub fn width_suffix(ty: &Type) -> String {
    if ty.lanes() == 1 { String::new() } else { ty.lanes().to_string() }
}

impl Reader<'_> {
    pub fn extended(&mut self, ty: &Type, operands: &mut Operands) -> Result<Value> {
        self.notes.check_set(operands.word()?)?;
        let op = operands.choice(OpenclStd100Op::from_u32)?;
        let spelled = format!("{op:?}");
        let (name, signs) = match op {
            vloadn | vload_half | vload_halfn | vloada_halfn => {
                let arguments: [_; 2] = self.several(operands)?;
                return self.built_in(
                    &(spelled.trim_end_matches('n').to_owned() + &width_suffix(ty)),
                    "uS",
                    &arguments,
                    ty,
                );
            }
            vstoren | vstore_half | vstore_half_r | vstore_halfn | vstore_halfn_r | vstorea_halfn
            | vstorea_halfn_r => {
                let arguments: [_; 3] = self.several(operands)?;
                let rounding = if spelled.ends_with("_r") { rounding_suffix(operands)? } else { "" };
                let stem = spelled.trim_end_matches("_r").trim_end_matches('n');
                return self.built_in(
                    &format!("{stem}{}{rounding}", width_suffix(&arguments[0].ty)),
                    "sus",
                    &arguments,
                    ty,
                );
            }
            printf => {
                let (name, arguments) = (format!("@{}", quoted(PRINTF)), self.all(operands.rest())?);
                self.symbols
                    .entry(name.clone())
                    .or_insert((format!("declare i32 {name}(ptr addrspace(2), ...)\n"), false));
                return emit!(self, ty, "call i32 (ptr addrspace(2), ...) {name}({})", list(&arguments));
            }
            prefetch => return Ok(Value::undefined(ty)),
            fclamp => ("clamp", "s"),
            fmax_common => ("max", "s"),
            fmin_common => ("min", "s"),
            s_upsample => ("upsample", "su"),
            nan => ("nan", "u"),
            shuffle => ("shuffle", "su"),
            shuffle2 => ("shuffle2", "ssu"),
            _ => match spelled.split_once('_') {
                Some((letter @ ("s" | "u"), name)) => (name, letter),
                _ => (&*spelled, "s"),
            },
        };
        let arguments = self.all(operands.rest())?;
        self.built_in(name, signs, &arguments, ty)
    }
}
