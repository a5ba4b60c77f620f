//! Makes a plain store of each masked store with one constant lane. LLVM 22 does that too, but if it has
//! merged a truncation into the store, it writes the wider value.

use crate::llvm::{Builder, Unit, Value};

pub fn unmask_single_lanes(unit: &Unit) {
    let is_masked_store =
        |inst: &Value| inst.is_call() && inst.callee().name().starts_with("llvm.masked.store");
    for store in unit.instructions().filter(is_masked_store).collect::<Vec<_>>() {
        let [vector, start, mask] = [0, 1, 2].map(|position| store.operand(position));
        let is_on = |&lane: &u32| mask.member(lane).is_some_and(|bit| !bit.is_zero());
        let lanes: Vec<u32> = (0..mask.ty().lanes()).filter(|_| mask.is_constant()).filter(is_on).collect();
        if let [lane] = lanes[..] {
            let (builder, number) =
                (Builder::before(store), |number: u32| unit.long().integer(number.into()));
            let address = builder.offset(start, number(lane * vector.ty().bits() / 8));
            builder.store(builder.extract(vector, number(lane)), address).set_alignment(1);
            store.erase();
        }
    }
}
