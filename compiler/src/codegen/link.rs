//! Links one object file into code that runs at any address and imports nothing.

use std::time::Duration;

use ferrocl_abi::VARIABLE_ALIGNMENT;
use ferrocl_abi::code::{Code, Fixup, FixupTarget, Helper, Runtime, Scratch, Workload};
use object::elf::SHF_ALLOC;
use object::read::elf::{ElfFile64, ElfSection64};
use object::{
    LittleEndian, Object, ObjectSection, ObjectSymbol, Relocation, RelocationFlags, RelocationTarget,
    SectionIndex, SymbolIndex,
};
use rustc_hash::FxHashMap;

use super::Error;
use crate::arch;
use crate::emit::ENTRY_SYMBOL;

type File<'o> = ElfFile64<'o, LittleEndian>;

pub fn link(object: &[u8], scratch: Scratch) -> Result<Code, Error> {
    let file = File::parse(object)?;
    let mut linker = Linker {
        file: &file,
        bytes: Vec::new(),
        fixups: Vec::new(),
        starts: FxHashMap::default(),
        stubs: Vec::new(),
    };
    let loaded = || {
        file.sections().filter(|section| {
            section.elf_section_header().sh_flags.get(LittleEndian) & u64::from(SHF_ALLOC) != 0
        })
    };
    for section in loaded() {
        linker.place(&section)?;
    }
    for section in loaded() {
        for (offset, relocation) in section.relocations() {
            linker.relocate(linker.starts[&section.index()] + offset as usize, &relocation)?;
        }
    }
    let entry = file.symbol_by_name(ENTRY_SYMBOL).ok_or_else(|| Error::Link("it has no entry".into()))?;
    let entry = narrow(linker.address(entry.index())? as i64)?;
    let helper_bytes = linker.stubs.iter().map(|&(helper, _)| helper_stack_bytes(helper)).max().unwrap_or(0);
    let stack_bytes = frame_bytes(&file)? + helper_bytes;
    Ok(Code {
        workload: Workload::default(),
        compile_time: Duration::ZERO,
        bytes: linker.bytes,
        entry,
        fixups: linker.fixups,
        scratch,
        stack_bytes,
        runtime: Runtime::MayWait,
        challengers: Vec::new(),
        checks: None,
    })
}

struct Linker<'o> {
    file: &'o File<'o>,
    bytes: Vec<u8>,
    fixups: Vec<Fixup>,
    starts: FxHashMap<SectionIndex, usize>,
    stubs: Vec<(Helper, usize)>,
}

impl Linker<'_> {
    /// Appends bytes at a multiple of `align`, and gives their offset.
    fn append(&mut self, bytes: &[u8], align: usize) -> usize {
        let start = self.bytes.len().next_multiple_of(align);
        self.bytes.resize(start, 0);
        self.bytes.extend(bytes);
        start
    }

    fn place(&mut self, section: &ElfSection64<LittleEndian>) -> Result<(), Error> {
        if section.align() > VARIABLE_ALIGNMENT as u64 {
            return Err(Error::Link(format!(
                "a constant is aligned to {} bytes, more than a page",
                section.align()
            )));
        }
        let start = self.append(section.data()?, section.align().max(1) as usize);
        self.bytes.resize(start + section.size() as usize, 0);
        self.starts.insert(section.index(), start);
        Ok(())
    }

    /// The offset of a symbol of the file, or of a stub that jumps to the helper of that name.
    fn address(&mut self, symbol: SymbolIndex) -> Result<usize, Error> {
        let symbol = self.file.symbol_by_index(symbol)?;
        if let Some(start) = symbol.section_index().and_then(|section| self.starts.get(&section)) {
            return Ok(start + symbol.address() as usize);
        }
        let name = symbol.name()?;
        let helper = name.parse().map_err(|_| Error::Link(format!("the driver has no function `{name}`")))?;
        if let Some(&(_, stub)) = self.stubs.iter().find(|(known, _)| *known == helper) {
            return Ok(stub);
        }
        let stub = self.append(&arch::STUB, 16);
        let slot = self.append(&[0; 8], 8);
        self.fixups.push(Fixup { offset: narrow(slot as i64)?, target: FixupTarget::Helper(helper) });
        self.stubs.push((helper, stub));
        Ok(stub)
    }

    fn relocate(&mut self, place: usize, relocation: &Relocation) -> Result<(), Error> {
        let unknown = || Error::Link(format!("it has the relocation {relocation:?}"));
        let (RelocationTarget::Symbol(symbol), RelocationFlags::Elf { r_type }) =
            (relocation.target(), relocation.flags())
        else {
            return Err(unknown());
        };
        let target = (self.address(symbol)? as i64).wrapping_add(relocation.addend());
        if r_type == arch::ABSOLUTE {
            self.fixups.push(Fixup { offset: narrow(place as i64)?, target: FixupTarget::Own(target) });
            return Ok(());
        }
        arch::relocate(r_type, &mut self.bytes[place..], target - place as i64).ok_or_else(unknown)
    }
}

fn narrow<T: TryFrom<i64>>(offset: i64) -> Result<T, Error> {
    offset.try_into().map_err(|_| Error::Link(format!("the offset {offset} does not fit 32 bits")))
}

/// No function is on the stack twice, so the sum of all frames bounds the deepest chain of calls.
fn frame_bytes(file: &File) -> Result<u64, Error> {
    let mut total = 0;
    for section in file.sections().filter(|section| section.name() == Ok(".stack_sizes")) {
        // Each record is an address and a size in LEB128.
        let mut records = section.data()?;
        while let Some(size) = records.get(8..) {
            let length = size.iter().take_while(|&&byte| byte >= 0x80).count() + 1;
            let digits = size.iter().take(length).rev();
            total +=
                digits.fold(0, |size, byte| size << 7 | u64::from(byte & 0x7f)) + arch::FRAME_EXTRA_BYTES;
            records = size.get(length..).unwrap_or_default();
        }
    }
    Ok(total)
}

fn helper_stack_bytes(helper: Helper) -> u64 {
    if helper == Helper::Printf { 32 << 10 } else { 1 << 10 }
}
