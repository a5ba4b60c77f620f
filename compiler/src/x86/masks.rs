//! Holds masks as vectors of whole words, for CPUs that have no mask registers.
//!
//! That is what their comparisons give and their blends take. Left alone, LLVM packs a vector of `i1`
//! into narrow lanes wherever it crosses from one block to another, and unpacks it at each use.

use llvm_sys::LLVMIntPredicate::LLVMIntSLT;
use rustc_hash::FxHashMap;

use crate::llvm::Opcode::{LLVMAnd, LLVMOr, LLVMPHI, LLVMSExt, LLVMSelect, LLVMXor};
use crate::llvm::{Builder, Value};

pub fn widen(function: Value) {
    let (logic, others): (Vec<_>, Vec<_>) = function.instructions().partition(|&it| is_logic(it));
    let mut widener = Widener { function, words: FxHashMap::default(), open_phis: Vec::new() };
    for user in others {
        for (index, mask) in (0..).zip(user.operands()).filter(|&(_, operand)| is_mask(operand)) {
            if mask.is_instruction() && (is_logic(mask) || mask.block() != user.block()) {
                user.set_operand(index, widener.narrow_before(user, mask));
            }
        }
    }
    while let Some(phi) = widener.open_phis.pop() {
        for (block, mask) in phi.incoming_blocks().zip(phi.operands()) {
            let words = widener.words_of(mask);
            widener.words[&phi].add_incoming(words, block);
        }
    }
    logic.into_iter().for_each(|mask| mask.replace(mask.ty().undefined()));
}

fn is_mask(value: Value) -> bool {
    value.ty().is_vector() && value.ty().bits() == 1
}

/// Whether this makes a mask from masks, in a way that works on words as well.
fn is_logic(value: Value) -> bool {
    is_mask(value)
        && [LLVMAnd, LLVMOr, LLVMXor, LLVMSelect, LLVMPHI].into_iter().any(|opcode| value.is(opcode))
}

struct Widener<'c> {
    function: Value<'c>,
    /// For each mask, the vector whose lanes are all ones or all zeros.
    words: FxHashMap<Value<'c>, Value<'c>>,
    /// Phis whose wide form has no operands yet.
    open_phis: Vec<Value<'c>>,
}

impl<'c> Widener<'c> {
    fn narrow_before(&mut self, user: Value<'c>, mask: Value<'c>) -> Value<'c> {
        let words = self.words_of(mask);
        Builder::before(user).compare(LLVMIntSLT, words, words.like(0))
    }

    fn words_of(&mut self, mask: Value<'c>) -> Value<'c> {
        if let Some(&words) = self.words.get(&mask) {
            return words;
        }
        let ty = mask.ty().integers(32);
        let words = if is_logic(mask) {
            let builder = Builder::before(mask);
            match mask.opcode() {
                LLVMPHI => {
                    self.open_phis.push(mask);
                    builder.phi(ty)
                }
                LLVMSelect => {
                    let condition = mask.operand(0);
                    let condition =
                        if is_mask(condition) { self.narrow_before(mask, condition) } else { condition };
                    builder.select(condition, self.words_of(mask.operand(1)), self.words_of(mask.operand(2)))
                }
                opcode => {
                    builder.binary(opcode, self.words_of(mask.operand(0)), self.words_of(mask.operand(1)))
                }
            }
        } else {
            let next = if mask.is_instruction() { mask.next() } else { None };
            Builder::before(next.unwrap_or_else(|| self.function.first_instruction()))
                .cast(LLVMSExt, mask, ty)
        };
        self.words.insert(mask, words);
        words
    }
}
