//! From the LLVM form of a vector module to machine code: a short clean-up, then instruction selection.

mod addresses;
mod blocks;
mod conversions;
mod link;
mod loads;
mod passes;

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Once;

use ferrocl_abi::code::{Code, Scratch};
use ferrocl_abi::facts::Effort;
use ferrocl_os::arch::CpuLevel;
use rustc_hash::FxHashMap;

use crate::arch;
use crate::growth::affords_good_registers;
use crate::llvm::{Machine, Output, Unit};

/// Each of these is a fault of the compiler.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("LLVM rejects the code: {0}")]
    Invalid(String),
    #[error("LLVM's object file is unreadable: {0}")]
    Object(#[from] object::Error),
    #[error("the code cannot be linked: {0}")]
    Link(String),
}

/// A module that is ready for instruction selection.
pub struct Prepared<'c> {
    pub unit: Unit<'c>,
    machine: Rc<Machine>,
    skipped: Vec<&'static str>,
}

impl<'c> Prepared<'c> {
    pub fn new(unit: Unit<'c>, cpu: CpuLevel, effort: Effort, keeps_order: bool) -> Result<Self, Error> {
        unit.verify().map_err(Error::Invalid)?;
        let optimizes = unit.definitions().all(|function| affords_good_registers(function, effort));
        let machine = machine_for(cpu, optimizes);
        if effort == Effort::Thorough && optimizes {
            conversions::hidden(&unit, || {
                loads::held_in_place(&unit, || machine.run(&unit, &passes::clean_up(&unit)))
            });
        }
        unit.definitions().for_each(blocks::shorten);
        unit.definitions().for_each(addresses::bring_to_accesses);
        arch::prepare_selection(&unit, cpu);
        Ok(Self { skipped: passes::skipped(&unit, effort, keeps_order), unit, machine })
    }

    pub fn code(self, scratch: Scratch) -> Result<Code, Error> {
        link::link(&self.generate(Output::Object), scratch)
    }

    pub fn assembly(self) -> String {
        String::from_utf8_lossy(&self.generate(Output::Assembly)).into_owned()
    }

    fn generate(self, output: Output) -> Vec<u8> {
        self.machine.generate(self.unit, &self.skipped, output)
    }
}

/// A machine is kept, because its tables take as long to fill as a tenth of a small kernel.
fn machine_for(cpu: CpuLevel, optimizes: bool) -> Rc<Machine> {
    thread_local!(static MACHINES: RefCell<FxHashMap<(CpuLevel, bool), Rc<Machine>>> = RefCell::default());
    static TARGET: Once = Once::new();
    TARGET.call_once(arch::register);
    let create = || Machine::new(arch::TRIPLE, &cpu.to_string(), arch::TUNING, optimizes).into();
    MACHINES.with_borrow_mut(|machines| machines.entry((cpu, optimizes)).or_insert_with(create).clone())
}
