//! Memory objects. Their bytes are in the host's address space, so nothing is ever copied to map them.

use std::sync::Arc;

use opencl_sys::*;

use super::callback::Destructors;
use super::context::Context;
use super::handle::{Handle, Kind, Object};
use super::image::Image;
use super::region::{HostPointer, Shape};
use crate::cpu;
use crate::error::{ErrorCode, Result, bail, code, ensure, error};
use crate::lock::{Mutex, rank};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct MemoryFlags: cl_mem_flags {
        const READ_WRITE = CL_MEM_READ_WRITE;
        const WRITE_ONLY = CL_MEM_WRITE_ONLY;
        const READ_ONLY = CL_MEM_READ_ONLY;
        const USE_HOST_PTR = CL_MEM_USE_HOST_PTR;
        const ALLOC_HOST_PTR = CL_MEM_ALLOC_HOST_PTR;
        const COPY_HOST_PTR = CL_MEM_COPY_HOST_PTR;
        const HOST_WRITE_ONLY = CL_MEM_HOST_WRITE_ONLY;
        const HOST_READ_ONLY = CL_MEM_HOST_READ_ONLY;
        const HOST_NO_ACCESS = CL_MEM_HOST_NO_ACCESS;
    }

    /// What the host does with the bytes.
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct Access: cl_map_flags {
        const READ = CL_MAP_READ;
        const WRITE = CL_MAP_WRITE;
        const REPLACE = CL_MAP_WRITE_INVALIDATE_REGION;
    }
}

impl MemoryFlags {
    pub const KERNEL_ACCESS: Self = Self::READ_WRITE.union(Self::WRITE_ONLY).union(Self::READ_ONLY);
    pub const PLACEMENT: Self = Self::USE_HOST_PTR.union(Self::ALLOC_HOST_PTR).union(Self::COPY_HOST_PTR);
    pub const HOST_ACCESS: Self =
        Self::HOST_WRITE_ONLY.union(Self::HOST_READ_ONLY).union(Self::HOST_NO_ACCESS);
}

impl Access {
    pub fn writes(self) -> bool {
        self.intersects(Self::WRITE | Self::REPLACE)
    }
}

pub struct Memory {
    handle: Handle,
    pub context: Arc<Context>,
    pub form: Form,
    pub flags: MemoryFlags,
    /// As the application gave them.
    pub properties: Vec<cl_mem_properties>,
    pub size: usize,
    pub destructors: Destructors,
    storage: Storage,
    mappings: Mutex<rank::MappedRegions, Vec<MappedRegion>>,
}

/// What the bytes mean.
pub enum Form {
    Buffer,
    Image(Image),
}

/// Where the bytes are.
pub enum Storage {
    Own(cpu::Allocation),
    Host(HostPointer),
    Part { parent: Arc<Memory>, offset: usize },
}

impl Storage {
    pub fn allocate(size: usize) -> Result<Self> {
        let refused = || error!(CL_MEM_OBJECT_ALLOCATION_FAILURE, "the system cannot provide {size} bytes");
        cpu::Allocation::new(size).map(Self::Own).ok_or_else(refused)
    }

    pub fn address(&self) -> usize {
        match self {
            Self::Own(allocation) => allocation.start().expose_provenance(),
            Self::Host(host) => host.address(),
            Self::Part { parent, offset } => parent.address() + offset,
        }
    }
}

struct MappedRegion {
    shape: Shape,
    access: Access,
}

impl Memory {
    pub fn new(
        context: Arc<Context>,
        form: Form,
        flags: MemoryFlags,
        properties: Vec<cl_mem_properties>,
        size: usize,
        storage: Storage,
    ) -> Arc<Self> {
        let (handle, destructors, mappings) = Default::default();
        let memory = Self { handle, context, form, flags, properties, size, destructors, storage, mappings };
        if memory.is_known_by_address() {
            memory.context.shared.add_buffer(cpu::MemorySpan { address: memory.address(), size });
        }
        Arc::new(memory)
    }

    /// Whether the application may ask for the address that kernels see.
    pub fn has_fixed_address(&self) -> bool {
        self.properties
            .as_chunks()
            .0
            .iter()
            .any(|&[name, is_on]| name == CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT && is_on != 0)
    }

    /// Memory of the host may be part of something larger, which a kernel with its address may reach too.
    fn is_known_by_address(&self) -> bool {
        self.has_fixed_address() && matches!(self.storage, Storage::Own(_))
    }

    pub fn object_type(&self) -> cl_mem_object_type {
        match &self.form {
            Form::Buffer => CL_MEM_OBJECT_BUFFER,
            Form::Image(image) => image.object_type(),
        }
    }

    pub fn address(&self) -> usize {
        self.storage.address()
    }

    /// What a kernel gets. The value is valid for as long as this object lives.
    pub(super) fn as_argument(&self) -> cpu::Value<'static> {
        let span = cpu::MemorySpan { address: self.address(), size: self.size };
        match &self.form {
            Form::Buffer => {
                cpu::Value::Buffer { span, is_read_only: self.flags.contains(MemoryFlags::READ_ONLY) }
            }
            Form::Image(Image { descriptor, .. }) => cpu::Value::Image {
                descriptor: std::ptr::from_ref(descriptor).expose_provenance(),
                layout: descriptor.layout,
                pixels: span,
            },
        }
    }

    /// The object that this one is a part of, and where in it.
    pub fn parent(&self) -> Option<(&Arc<Memory>, usize)> {
        match &self.storage {
            Storage::Part { parent, offset } => Some((parent, *offset)),
            _ => None,
        }
    }

    /// Records a mapping, and returns its address.
    pub fn map(&self, shape: Shape, access: Access) -> Result<usize> {
        let mut mappings = self.mappings.lock();
        let clashes =
            |other: &MappedRegion| access.writes() && other.access.writes() && shape.overlaps(&other.shape);
        ensure!(
            !mappings.iter().any(clashes),
            CL_INVALID_OPERATION,
            "{shape:?} is already mapped for writing"
        );
        mappings.push(MappedRegion { shape, access });
        Ok(self.address() + shape.offset)
    }

    /// Forgets the newest mapping at `address`.
    pub fn unmap(&self, address: usize) -> Result<()> {
        let mut mappings = self.mappings.lock();
        let base = self.address();
        let Some(index) = mappings.iter().rposition(|mapping| base + mapping.shape.offset == address) else {
            bail!(CL_INVALID_VALUE, "{address:#x} is not a mapping of the memory object");
        };
        mappings.remove(index);
        Ok(())
    }

    pub fn map_count(&self) -> usize {
        self.mappings.lock().len()
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        if self.is_known_by_address() {
            self.context.shared.remove_buffer(self.address());
        }
        self.destructors.run(&self.handle);
    }
}

impl Object for Memory {
    fn handle(&self) -> &Handle {
        &self.handle
    }

    fn context(&self) -> Option<&Context> {
        Some(&self.context)
    }
}

impl Kind for Memory {
    const NAME: &str = "memory object";
    const INVALID: ErrorCode = code!(CL_INVALID_MEM_OBJECT);
}
