//! A kernel's quick variants, of which a launch waits for one.

use std::sync::{Arc, OnceLock};

use ferrocl_abi::facts::Facts;
use ferrocl_abi::signature::{ArgumentKind, Signature};

use super::{Candidate, CodeError, CodeLoader, Variant};
use crate::lock::{Mutex, rank};
use crate::os::PerProcess;

type Slot = OnceLock<Arc<Variant>>;

#[derive(Default)]
pub struct QuickVariants {
    /// Most kernels are always launched in one shape, and knowing it makes less and better code.
    first: Slot,
    /// For any compact launch of whole groups.
    usual: Slot,
    any: Slot,
    /// Made before the first launch, for what is true of most.
    guess: Slot,
    locks: PerProcess<CompileLocks>,
}

/// Held during a compile, so that code is compiled once.
#[derive(Default)]
struct CompileLocks {
    guessing: Mutex<rank::GuessCompile, ()>,
    compiling: Mutex<rank::QuickCompile, ()>,
}

impl QuickVariants {
    /// The most specific come first.
    pub fn all(&self, with_guess: bool) -> impl Iterator<Item = &Arc<Variant>> {
        let guess = self.guess.get().filter(|_| with_guess);
        [self.first.get(), guess, self.usual.get(), self.any.get()].into_iter().flatten()
    }

    /// Does nothing if a launch has come first.
    pub fn make_guess(&self, loader: &CodeLoader) {
        let locks = self.locks.get();
        let _guessing = locks.guessing.lock();
        let facts = guessed_facts(loader.kernel.signature());
        let is_first = locks.compiling.try_lock().is_some() && self.all(true).next().is_none();
        if is_first && let Some(code) = loader.try_to_get(&facts) {
            _ = self.guess.set(Variant::untuned(facts, code));
        }
    }

    /// A variant for launches of this shape. A failure is not remembered: its cause may pass.
    pub fn get(
        &self,
        loader: &CodeLoader,
        shape: Facts,
        with_guess: bool,
        compile: impl FnOnce(&Facts) -> Result<Candidate, CodeError>,
    ) -> Result<&Arc<Variant>, CodeError> {
        let (signature, locks) = (loader.kernel.signature(), self.locks.get());
        let guessed = Some(guessed_facts(signature)).filter(|facts| with_guess && facts.follow_from(&shape));
        let guessing = guessed.is_some().then(|| locks.guessing.lock());
        let _compiling = locks.compiling.lock();
        drop(guessing);
        if let Some(variant) = self.all(with_guess).find(|variant| variant.facts.follow_from(&shape)) {
            return Ok(variant);
        }
        let usual = general_facts(signature, true);
        let (slot, facts) = match self.first.get() {
            None if shape.compact => (&self.first, shape),
            _ if usual.follow_from(&shape) => (&self.usual, usual),
            _ => (&self.any, general_facts(signature, false)),
        };
        let load = |slot, facts: &Facts| Some((slot, facts.clone(), loader.load(facts)?));
        let (slot, facts, code) = match load(slot, &facts).or_else(|| load(&self.guess, &guessed?)) {
            Some(loaded) => loaded,
            None => (slot, facts.clone(), compile(&facts)?),
        };
        Ok(slot.get_or_init(|| Variant::untuned(facts, code)))
    }
}

pub fn general_facts(signature: &Signature, is_usual: bool) -> Facts {
    let local_size = signature.required_local_size.filter(|_| signature.observes_groups);
    // A field of a struct may be anything, but an integer is usually a size or an offset.
    let longs = signature.arguments.iter().filter(|argument| argument.kind == ArgumentKind::Integer);
    let longs = longs.filter(|argument| is_usual && argument.size == 8);
    let near_words = longs.fold(0, |words, argument| words | 1u64.unbounded_shl(argument.offset / 8));
    Facts { compact: is_usual, whole_groups: is_usual, local_size, near_words, ..Facts::default() }
}

fn guessed_facts(signature: &Signature) -> Facts {
    Facts { disjoint: true, zero_offset: true, ..general_facts(signature, true) }
}
