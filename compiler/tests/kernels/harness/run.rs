//! Runs one launch, in the interpreter or natively.

use std::cell::RefCell;
use std::ffi::{CStr, c_void};
use std::{mem, ptr, slice};

use ferrocl_abi::ALIGNMENT;
use ferrocl_abi::code::Code;
use ferrocl_abi::image::Descriptor;
use ferrocl_abi::signature::Signature;
use ferrocl_ir::interpret::{self, Memory, NdRange, PrintfRecord, Trap};
use ferrocl_ir::{Module, Space};
use ferrocl_os::LoadedCode;

use super::case::{Argument, Image, Kind, Launch};
use super::guarded::{Edge, FILLER, Guarded};
use super::kernel::Kernel;

const STEP_LIMIT: u64 = 20_000_000;

pub struct Output {
    /// For each argument its elements, if it is a buffer or an image.
    pub elements: Vec<Vec<u64>>,
    /// Sorted.
    pub prints: Vec<PrintfRecord>,
}

/// The choices that the driver is free to make for a launch.
#[derive(Debug)]
pub struct Schedule {
    edge: Edge,
    local_size: [u64; 3],
    /// The entry is called once for each, with the groups from the one before.
    chunk_ends: Vec<u64>,
}

impl Schedule {
    /// The plainest one and some random ones, always the same for a launch.
    pub fn several(range: &NdRange, observes_groups: bool) -> [Self; 4] {
        let mut rng = fastrand::Rng::with_seed(range.global_size.iter().sum());
        [(Edge::End, 0), (Edge::Start, 1), (Edge::End, 2), (Edge::End, 5)].map(|(edge, cuts)| {
            let mut range = *range;
            if cuts > 0 && !observes_groups {
                for dim in 0..range.work_dim as usize {
                    let size = range.global_size[dim];
                    range.local_size[dim] = [rng.u64(1..=size + 1), 1 << rng.u32(..9), size][rng.usize(..3)];
                }
            }
            let groups = range.group_count().iter().product();
            let mut chunk_ends: Vec<u64> = (0..cuts).map(|_| rng.u64(1..=groups)).chain([groups]).collect();
            chunk_ends.sort();
            chunk_ends.dedup();
            Self { edge, local_size: range.local_size, chunk_ends }
        })
    }
}

/// Lays out the arguments, with a word from `place` for each that stands for memory.
pub fn argument_block(
    signature: &Signature,
    launch: &Launch,
    mut place: impl FnMut(usize) -> u64,
) -> Vec<u8> {
    assert_eq!(signature.arguments.len(), launch.arguments.len(), "the number of arguments");
    let mut block = vec![FILLER; signature.argument_bytes as usize];
    for (position, (declared, given)) in signature.arguments.iter().zip(&launch.arguments).enumerate() {
        let word = place(launch.owner(position)).to_le_bytes();
        let bytes = if given.kind == Kind::Value { &given.bytes[..] } else { &word };
        assert_eq!(bytes.len(), declared.size as usize, "the size of `{}`", given.name);
        block[declared.offset as usize..][..bytes.len()].copy_from_slice(bytes);
    }
    block
}

fn descriptor(Image { layout, size }: Image, data: u64) -> [u8; size_of::<Descriptor>()] {
    let row = size[0] * layout.pixel_bytes() as u64;
    let (size, pitch) = (size.map(|pixels| pixels as u32), [row, row * size[1]]);
    // SAFETY: a descriptor is integers with no padding between them.
    unsafe { mem::transmute(Descriptor { layout, size, data, pitch, channel_order: 0, channel_type: 0 }) }
}

fn output(launch: &Launch, mut prints: Vec<PrintfRecord>, contents: impl Fn(usize) -> Vec<u8>) -> Output {
    let elements = |(position, argument): (usize, &Argument)| match argument.kind {
        Kind::Global | Kind::Constant | Kind::Image(_) => {
            argument.elements(&contents(launch.owner(position)))
        }
        Kind::Local | Kind::Value => Vec::new(),
    };
    prints.sort();
    Output { elements: launch.arguments.iter().enumerate().map(elements).collect(), prints }
}

pub fn interpreted(module: &Module, kernel: &Kernel, launch: &Launch) -> Result<Output, Trap> {
    let (mut memory, signature) = (Memory::default(), &kernel.signature);
    let space = |kind| match kind {
        Kind::Global | Kind::Image(_) => Space::Global,
        Kind::Local => Space::Local,
        Kind::Constant | Kind::Value => Space::Constant,
    };
    // They come first, which puts them where the launch expects them.
    for given in &launch.arguments {
        memory.add_skewed(space(given.kind), &given.bytes, given.skew);
    }
    memory.segment = memory.add(Space::Global, &vec![0; kernel.segment.size as usize]);
    let start = memory.segment;
    assert!(kernel.segment.initialize(memory.contents_mut(start), start).is_some());
    let block = argument_block(signature, launch, |position| match launch.arguments[position].kind {
        Kind::Image(image) => memory.add(Space::Constant, &descriptor(image, launch.address(position))),
        _ => launch.address(position),
    });
    let prints = interpret::run(module, &launch.range, &block, &mut memory, STEP_LIMIT)?;
    Ok(output(launch, prints, |position| memory.contents(launch.address(position)).to_vec()))
}

/// Gives nothing if the code wrote beside its memory.
pub fn native(code: &Code, kernel: &Kernel, launch: &Launch, schedule: &Schedule) -> Option<Output> {
    let signature = &kernel.signature;
    let guarded = |bytes: &[u8]| Guarded::new(bytes, schedule.edge, 0);
    let segment = Guarded::new(&vec![0; kernel.segment.size as usize], Edge::Start, 0);
    // SAFETY: the memory has this size, and nothing else uses it yet.
    let bytes = unsafe { slice::from_raw_parts_mut(segment.address(), kernel.segment.size as usize) };
    kernel.segment.initialize(bytes, segment.address() as u64)?;
    let buffer = |(position, given): (usize, &Argument)| {
        let edge =
            if launch.is_pinned(position) { Edge::At(Memory::address_of(position)) } else { schedule.edge };
        Guarded::new(&given.bytes, edge, given.skew as usize)
    };
    let buffers: Vec<Guarded> = launch.arguments.iter().enumerate().map(buffer).collect();
    let mut descriptors = Vec::new();
    let local_bytes_before = |position: usize| {
        let locals = launch.arguments[..position].iter().filter(|given| given.kind == Kind::Local);
        locals.map(|given| given.bytes.len().next_multiple_of(ALIGNMENT)).sum::<usize>()
    };
    let block =
        guarded(&argument_block(signature, launch, |position| match launch.arguments[position].kind {
            Kind::Local => local_bytes_before(position) as u64,
            Kind::Image(image) => {
                descriptors.push(guarded(&descriptor(image, buffers[position].address() as u64)));
                descriptors[descriptors.len() - 1].address() as u64
            }
            _ => buffers[position].address() as u64,
        }));
    let with_margins = |bytes: usize| guarded(&vec![FILLER; bytes + 2 * ferrocl_abi::LOCAL_MARGIN]);
    let inside = |area: &Guarded| area.address().wrapping_add(ferrocl_abi::LOCAL_MARGIN);
    let locals = with_margins(local_bytes_before(launch.arguments.len()));
    let scratch = with_margins(code.scratch.bytes(schedule.local_size) as usize);
    let prints = Sink::default();
    let range = NdRange { local_size: schedule.local_size, ..launch.range };
    let header = ferrocl_abi::Launch {
        work_dim: range.work_dim,
        global_offset: range.global_offset,
        global_size: range.global_size,
        local_size: range.local_size,
        group_count: range.group_count(),
        arguments: block.address(),
        segment: segment.address(),
        printf_sink: ptr::from_ref(&prints).cast(),
    };
    let mapping = LoadedCode::new(code, record).expect("the code can be mapped");
    let mut first = 0;
    for &end in &schedule.chunk_ends {
        // SAFETY: the launch is as the ABI asks, and the interpreter has found the kernel's accesses
        // in bounds. Wrong code can harm only this process, which exists for one case.
        unsafe { mapping.entry()(&header, inside(&locals), inside(&scratch), first, end) };
        first = end;
    }
    let contents: Vec<_> =
        buffers.iter().chain([&locals, &scratch]).map(Guarded::contents).collect::<Option<_>>()?;
    let margins_are_intact = contents[buffers.len()..].iter().all(|area| {
        let margins = [&area[..ferrocl_abi::LOCAL_MARGIN], &area[area.len() - ferrocl_abi::LOCAL_MARGIN..]];
        margins.concat().iter().all(|&byte| byte == FILLER)
    });
    margins_are_intact.then(|| output(launch, prints.take(), |position| contents[position].clone()))
}

type Sink = RefCell<Vec<PrintfRecord>>;

/// # Safety
/// The arguments are those of [`ferrocl_abi::Printf`], and the sink is a [`Sink`].
unsafe extern "C" fn record(sink: *const c_void, format: *const u8, slots: *const u64, count: u32) -> i32 {
    // SAFETY: the caller promises it. Without slots their address may be anything.
    unsafe {
        let slots =
            if count == 0 { Vec::new() } else { slice::from_raw_parts(slots, count as usize).to_vec() };
        let format = CStr::from_ptr(format.cast()).to_bytes().to_vec();
        (*sink.cast::<Sink>()).borrow_mut().push(PrintfRecord { format, slots });
    }
    0
}
