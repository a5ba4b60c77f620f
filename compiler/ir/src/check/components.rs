//! Clang reads a whole vector for `v[i].x`, and writes it all back for `v[i].x = 1`. This leaves only the
//! components that the program names, so that no other is blamed.

use crate::analysis::cfg::Cfg;
use crate::build::Builder;
use crate::transform::simplify::live_values;
use crate::{Access, Effect, Function, InstData, Op, Scalar, Value};

pub fn drop_unused(function: &mut Function) {
    let mut last_load: Option<InstData> = None;
    split_accesses(function, |_, inst, is_first| {
        let before =
            last_load.take_if(|_| is_first || inst.op.effect() == Effect::Writes).filter(|_| !is_first);
        if matches!(inst.op, Op::Load(_)) && inst.results.len() > 1 {
            last_load = Some(inst.clone());
        }
        let load =
            before.filter(|load| matches!(inst.op, Op::Store(_)) && load.operands[0] == inst.operands[0])?;
        Some(
            (0..)
                .zip(&inst.operands[1..])
                .map(|(index, value)| load.results.get(index) != Some(value))
                .collect(),
        )
    });
    let live = live_values(function, &Cfg::new(function));
    split_accesses(function, |function, inst, _| {
        let Op::Load(Access { align, volatile: false, .. }) = inst.op else { return None };
        // `vloadn` asks for all of its components, and for less alignment than a vector has.
        let is_vector = inst.results.len() > 1
            && align >= function.type_of(inst.results[0]).scalar.bytes() * inst.results.len() as u32;
        is_vector.then(|| inst.results.iter().map(|&result| live[result]).collect())
    });
}

/// `choose` sees each instruction, and whether it starts its block. It may say which components to keep.
fn split_accesses(
    function: &mut Function,
    mut choose: impl FnMut(&Function, &InstData, bool) -> Option<Vec<bool>>,
) {
    let mut builder = Builder::new(std::mem::replace(function, Function::new("")));
    let mut replacements = cranelift_entity::SecondaryMap::<Value, Option<Value>>::new();
    let blocks = builder.function.reverse_postorder();
    for &block in &blocks {
        builder.block = block;
        for (index, id) in std::mem::take(&mut builder.function.blocks[block].insts).into_iter().enumerate() {
            let inst = builder.function.insts[id].clone();
            let Some(kept) =
                choose(&builder.function, &inst, index == 0).filter(|kept| kept.contains(&false))
            else {
                builder.function.blocks[block].insts.push(id);
                continue;
            };
            builder.function.location = inst.location;
            for (component, is_kept) in kept.into_iter().enumerate() {
                let loaded = is_kept.then(|| access_component(&mut builder, &inst, component)).flatten();
                if let Some(&result) = inst.results.get(component) {
                    let ty = builder.type_of(result);
                    replacements[result] = Some(loaded.unwrap_or_else(|| builder.function.undefined(ty)));
                }
            }
        }
    }
    *function = builder.finish();
    blocks
        .into_iter()
        .for_each(|block| function.map_uses(block, |value| replacements[value].unwrap_or(value)));
}

fn access_component(builder: &mut Builder, inst: &InstData, component: usize) -> Option<Value> {
    let (scalar, _) = builder.function.accessed(inst);
    let offset = builder.int(Scalar::I64, component as i64 * i64::from(scalar.bytes()));
    // Folded, the offset would hide which variable of the segment the address is in.
    let address = builder.function.append(
        builder.block,
        Op::PtrAdd,
        &[inst.operands[0], offset],
        &[Scalar::Ptr.into()],
    )[0];
    let narrow = |access: Access| Access { align: access.align.min(scalar.bytes()), ..access };
    let results = match inst.op {
        Op::Load(access) => builder.inst(Op::Load(narrow(access)), &[address], &[scalar.into()]),
        Op::Store(access) => {
            builder.inst(Op::Store(narrow(access)), &[address, inst.operands[1 + component]], &[])
        }
        op => unreachable!("{op:?} has no components"),
    };
    results.first().copied()
}
