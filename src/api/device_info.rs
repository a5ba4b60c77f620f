//! `clGetDeviceInfo`, by topic.

use std::ffi::CString;
use std::sync::{Arc, LazyLock};

use ferrocl_abi::signature::SUB_GROUP_SIZES;
use ferrocl_abi::{ALIGNMENT, MAX_GROUP_SIZE};
use ferrocl_os::{arch, machine};
use ferrocl_protocol::program::Segment;
use ferrocl_protocol::{language, spirv};
use opencl_sys::*;

use super::identity::{self, DRIVER_VERSION, NAME, NUMERIC_VERSION, PROFILE, VERSION};
use super::info::{Info, unknown_query};
use crate::cpu::{PRINTF_BUFFER_BYTES, topology};
use crate::error::Result;
use crate::object::command_buffer::Fields;
use crate::object::device::{AffinityDomains, Device, DeviceTypes};
use crate::object::handle::Object;
use crate::object::limits;
use crate::object::platform::Platform;
use crate::object::queue::QueueFlags;
use crate::settings;

pub fn info(device: Arc<Device>, name: cl_device_info) -> Result<Info> {
    let topics = [
        names,
        execution,
        arithmetic,
        memory,
        atomics,
        images,
        partitions,
        sub_groups,
        modules,
        absent_features,
    ];
    topics.iter().find_map(|topic| topic(&device, name)).ok_or_else(|| unknown_query(name))
}

/// The work-items that fill a register with 32-bit values.
pub fn preferred_group_multiple(device: &Device) -> usize {
    device.level.register_bytes() as usize / size_of::<cl_float>()
}

fn names(_: &Device, name: cl_device_info) -> Option<Info> {
    let opencl_c = |(major, minor)| ("OpenCL C", make_version(major, minor, 0));
    Some(match name {
        CL_DEVICE_TYPE => Info::ulong(DeviceTypes::reported().bits()),
        CL_DEVICE_PLATFORM => Info::handle(Platform::get()),
        CL_DEVICE_NAME => Info::text(arch::model_name()),
        CL_DEVICE_VENDOR => Info::text(NAME),
        CL_DEVICE_VENDOR_ID => Info::uint(0),
        CL_DEVICE_PROFILE => Info::text(PROFILE),
        CL_DEVICE_VERSION => Info::text(VERSION),
        CL_DEVICE_NUMERIC_VERSION => Info::uint(NUMERIC_VERSION),
        // Programs that keep binaries go by the version, and those of a normal run have no lines to report.
        CL_DRIVER_VERSION if settings::get().check.is_some() => {
            Info::text(format!("{DRIVER_VERSION} (checked)"))
        }
        CL_DRIVER_VERSION => Info::text(DRIVER_VERSION),
        // None has been passed officially, and the answer must still look like a date.
        CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED => Info::text("v0000-01-01-00"),
        CL_DEVICE_UUID => identity::uuid(&format!("{NAME} on {}", arch::model_name())),
        CL_DRIVER_UUID => identity::uuid(VERSION),
        // Only Windows has these.
        CL_DEVICE_LUID_VALID | CL_DEVICE_NODE_MASK => Info::uint(0),
        CL_DEVICE_LUID => Info::bytes([0; CL_LUID_SIZE_KHR]),
        CL_DEVICE_EXTENSIONS => identity::extension_names(),
        CL_DEVICE_EXTENSIONS_WITH_VERSION => identity::extension_versions(),
        // This one names the newest version whose every feature is there.
        CL_DEVICE_OPENCL_C_VERSION => Info::text(format!("OpenCL C 1.2 {NAME}")),
        CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR => Info::uint(make_version(1, 2, 0)),
        CL_DEVICE_OPENCL_C_ALL_VERSIONS => {
            Info::versions([(1, 0), (1, 1), (1, 2), (3, 0), (3, 1)].map(opencl_c))
        }
        CL_DEVICE_CXX_FOR_OPENCL_NUMERIC_VERSION_EXT => Info::uint(make_version(1, 0, 0)),
        CL_DEVICE_OPENCL_C_FEATURES => {
            Info::versions(language::FEATURES.iter().map(|&feature| (feature, make_version(3, 0, 0))))
        }
        _ => return None,
    })
}

fn execution(device: &Device, name: cl_device_info) -> Option<Info> {
    Some(match name {
        CL_DEVICE_AVAILABLE | CL_DEVICE_COMPILER_AVAILABLE | CL_DEVICE_LINKER_AVAILABLE => Info::bool(true),
        CL_DEVICE_MAX_COMPUTE_UNITS => Info::uint(device.workers.count() as cl_uint),
        CL_DEVICE_MAX_CLOCK_FREQUENCY => Info::uint(topology::clock_mhz()),
        CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS => Info::uint(3),
        CL_DEVICE_MAX_WORK_GROUP_SIZE => Info::size(MAX_GROUP_SIZE),
        CL_DEVICE_MAX_WORK_GROUP_SIZES => Info::sizes([MAX_GROUP_SIZE; 3]),
        CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE => Info::size(preferred_group_multiple(device)),
        CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT | CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT => {
            Info::bool(true)
        }
        CL_DEVICE_MAX_PARAMETER_SIZE => Info::size(4096),
        CL_DEVICE_EXECUTION_CAPABILITIES => Info::ulong(CL_EXEC_KERNEL | CL_EXEC_NATIVE_KERNEL),
        CL_DEVICE_QUEUE_ON_HOST_PROPERTIES | CL_DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR => {
            Info::ulong(QueueFlags::SUPPORTED.bits())
        }
        CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR => Info::ulong(0),
        CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR => Info::ulong(
            CL_COMMAND_BUFFER_CAPABILITY_KERNEL_PRINTF_KHR
                | CL_COMMAND_BUFFER_CAPABILITY_SIMULTANEOUS_USE_KHR,
        ),
        CL_DEVICE_MUTABLE_DISPATCH_CAPABILITIES_KHR => Info::ulong(Fields::all().bits()),
        CL_DEVICE_PROFILING_TIMER_RESOLUTION => Info::size(1),
        CL_DEVICE_PRINTF_BUFFER_SIZE => Info::size(PRINTF_BUFFER_BYTES),
        CL_DEVICE_PREFERRED_INTEROP_USER_SYNC => Info::bool(true),
        _ => return None,
    })
}

fn arithmetic(_: &Device, name: cl_device_info) -> Option<Info> {
    const IEEE: cl_device_fp_config = CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_FMA;
    Some(match name {
        // The compiler fills registers with work-items, so a kernel gains nothing from vector types.
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR..=CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE
        | CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF
        | CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR..=CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF => Info::uint(1),
        CL_DEVICE_SINGLE_FP_CONFIG => Info::ulong(IEEE | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT),
        CL_DEVICE_HALF_FP_CONFIG => Info::ulong(IEEE),
        // OpenCL 1.x requires the directed roundings. Conversions are the only way to ask for them.
        CL_DEVICE_DOUBLE_FP_CONFIG => Info::ulong(IEEE | CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF),
        CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES => Info::ulong(
            CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT | CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED,
        ),
        // The functions become the same code as products that are written out.
        #[expect(non_upper_case_globals, reason = "Khronos spells it so")]
        CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT
        | CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED => {
            Info::bytes([0; size_of::<cl_device_integer_dot_product_acceleration_properties_khr>()])
        }
        _ => return None,
    })
}

fn memory(_: &Device, name: cl_device_info) -> Option<Info> {
    Some(match name {
        CL_DEVICE_ADDRESS_BITS => Info::uint(usize::BITS),
        CL_DEVICE_ENDIAN_LITTLE | CL_DEVICE_HOST_UNIFIED_MEMORY | CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT => {
            Info::bool(true)
        }
        CL_DEVICE_ERROR_CORRECTION_SUPPORT => Info::bool(false),
        CL_DEVICE_GLOBAL_MEM_SIZE => Info::ulong(topology::memory_bytes()),
        CL_DEVICE_MAX_MEM_ALLOC_SIZE => Info::ulong(limits::max_allocation() as u64),
        CL_DEVICE_MEM_BASE_ADDR_ALIGN => Info::uint(ALIGNMENT as cl_uint * u8::BITS),
        CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE => Info::uint(ALIGNMENT as cl_uint),
        CL_DEVICE_GLOBAL_MEM_CACHE_TYPE => Info::uint(CL_READ_WRITE_CACHE),
        CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE => Info::uint(arch::CACHE_LINE_BYTES),
        CL_DEVICE_GLOBAL_MEM_CACHE_SIZE => Info::ulong(machine::cache_bytes()),
        // Constant memory is global memory, so larger buffers and more of them work too.
        CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE => Info::ulong(16 << 20),
        CL_DEVICE_MAX_CONSTANT_ARGS => Info::uint(64),
        CL_DEVICE_LOCAL_MEM_TYPE => Info::uint(CL_GLOBAL),
        CL_DEVICE_LOCAL_MEM_SIZE => Info::ulong(limits::LOCAL_BYTES),
        CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE => {
            Info::size(limits::max_allocation().min(Segment::MAX_BYTES as usize / 16))
        }
        CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE => {
            Info::size(limits::max_allocation().min(Segment::MAX_BYTES as usize))
        }
        CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL..=CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL => {
            Info::ulong(
                CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL
                    | CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL
                    | CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL
                    | CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL,
            )
        }
        CL_DEVICE_SVM_CAPABILITIES => Info::ulong(
            CL_DEVICE_SVM_COARSE_GRAIN_BUFFER
                | CL_DEVICE_SVM_FINE_GRAIN_BUFFER
                | CL_DEVICE_SVM_FINE_GRAIN_SYSTEM
                | CL_DEVICE_SVM_ATOMICS,
        ),
        _ => return None,
    })
}

// opencl-sys lacks `cl_ext_float_atomics`.
const CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT: cl_device_info = 0x4231;
const CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT: cl_device_info = 0x4232;
const CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT: cl_device_info = 0x4233;
const GLOBAL_SUMS_AND_BOUNDS: cl_bitfield = 1 << 1 | 1 << 2;
const LOCAL_SUMS_AND_BOUNDS: cl_bitfield = 1 << 17 | 1 << 18;

fn atomics(_: &Device, name: cl_device_info) -> Option<Info> {
    const ORDERS: cl_bitfield =
        CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_ORDER_ACQ_REL | CL_DEVICE_ATOMIC_ORDER_SEQ_CST;
    const SCOPES: cl_bitfield = CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP
        | CL_DEVICE_ATOMIC_SCOPE_DEVICE
        | CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES;
    Some(match name {
        CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES => Info::ulong(ORDERS | SCOPES),
        CL_DEVICE_ATOMIC_FENCE_CAPABILITIES => {
            Info::ulong(ORDERS | SCOPES | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM)
        }
        CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT | CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT => {
            Info::ulong(GLOBAL_SUMS_AND_BOUNDS | LOCAL_SUMS_AND_BOUNDS)
        }
        CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT => Info::ulong(0),
        // Zero stands for the natural alignment of the type.
        CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT
        | CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT
        | CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT => Info::uint(0),
        _ => return None,
    })
}

fn images(_: &Device, name: cl_device_info) -> Option<Info> {
    Some(match name {
        CL_DEVICE_IMAGE_SUPPORT => Info::bool(true),
        // Nothing bounds these but the size of the arguments.
        CL_DEVICE_MAX_READ_IMAGE_ARGS
        | CL_DEVICE_MAX_WRITE_IMAGE_ARGS
        | CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS => Info::uint(128),
        CL_DEVICE_MAX_SAMPLERS => Info::uint(16),
        // In pixels.
        CL_DEVICE_IMAGE_PITCH_ALIGNMENT | CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT => Info::uint(1),
        CL_DEVICE_IMAGE2D_MAX_WIDTH | CL_DEVICE_IMAGE2D_MAX_HEIGHT => Info::size(limits::IMAGE_SIDE_2D),
        CL_DEVICE_IMAGE3D_MAX_WIDTH..=CL_DEVICE_IMAGE3D_MAX_DEPTH => Info::size(limits::IMAGE_SIDE_3D),
        CL_DEVICE_IMAGE_MAX_BUFFER_SIZE => Info::size(limits::IMAGE_BUFFER_PIXELS),
        CL_DEVICE_IMAGE_MAX_ARRAY_SIZE => Info::size(limits::IMAGE_LAYERS),
        _ => return None,
    })
}

fn partitions(device: &Device, name: cl_device_info) -> Option<Info> {
    const SCHEMES: [cl_device_partition_property; 3] =
        [CL_DEVICE_PARTITION_EQUALLY, CL_DEVICE_PARTITION_BY_COUNTS, CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN];
    let units = device.workers.count();
    let domains = || {
        device
            .affinity_splits()
            .map(|(domain, _)| domain | AffinityDomains::NEXT_PARTITIONABLE)
            .collect::<AffinityDomains>()
    };
    Some(match name {
        CL_DEVICE_PARENT_DEVICE => Info::optional_handle(device.parent.as_ref()),
        CL_DEVICE_REFERENCE_COUNT => Info::uint(device.handle().references()),
        CL_DEVICE_PARTITION_TYPE => Info::words(&device.partition_type),
        CL_DEVICE_PARTITION_MAX_SUB_DEVICES => Info::uint(if units > 1 { units as cl_uint } else { 0 }),
        CL_DEVICE_PARTITION_PROPERTIES if units == 1 => Info::words(&[0]),
        CL_DEVICE_PARTITION_PROPERTIES if domains().is_empty() => Info::words(&SCHEMES[..2]),
        CL_DEVICE_PARTITION_PROPERTIES => Info::words(&SCHEMES),
        CL_DEVICE_PARTITION_AFFINITY_DOMAIN => Info::ulong(domains().bits()),
        _ => return None,
    })
}

fn sub_groups(_: &Device, name: cl_device_info) -> Option<Info> {
    Some(match name {
        CL_DEVICE_MAX_NUM_SUB_GROUPS => Info::uint(MAX_GROUP_SIZE as cl_uint / SUB_GROUP_SIZES[0]),
        CL_DEVICE_SUB_GROUP_SIZES_INTEL => Info::sizes(SUB_GROUP_SIZES.map(|size| size as usize)),
        // One thread runs them in turn.
        CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS => Info::bool(true),
        _ => return None,
    })
}

fn modules(_: &Device, name: cl_device_info) -> Option<Info> {
    // The answer is pointers to strings, which must outlive the call.
    static SETS: LazyLock<Vec<CString>> = LazyLock::new(|| strings(&[spirv::BUILT_IN_SET, spirv::DEBUG_SET]));
    static EXTENSIONS: LazyLock<Vec<CString>> = LazyLock::new(|| strings(spirv::EXTENSIONS));
    fn strings(names: &[&str]) -> Vec<CString> {
        names.iter().flat_map(|&name| CString::new(name)).collect()
    }
    let pointers =
        |strings: &[CString]| Info::sizes(strings.iter().map(|string| string.as_ptr().expose_provenance()));
    Some(match name {
        CL_DEVICE_IL_VERSION => Info::text(
            spirv::MINOR_VERSIONS.map(|minor| format!("SPIR-V_1.{minor}")).collect::<Vec<_>>().join(" "),
        ),
        CL_DEVICE_ILS_WITH_VERSION => {
            Info::versions(spirv::MINOR_VERSIONS.map(|minor| ("SPIR-V", make_version(1, minor, 0))))
        }
        CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS => pointers(&SETS),
        CL_DEVICE_SPIRV_EXTENSIONS => pointers(&EXTENSIONS),
        CL_DEVICE_SPIRV_CAPABILITIES => {
            Info::uints(spirv::CAPABILITIES.iter().map(|&capability| capability as cl_uint))
        }
        _ => return None,
    })
}

fn absent_features(_: &Device, name: cl_device_info) -> Option<Info> {
    Some(match name {
        CL_DEVICE_BUILT_IN_KERNELS => Info::text(""),
        CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION => Info::empty(),
        CL_DEVICE_PIPE_SUPPORT => Info::bool(false),
        CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES | CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES => Info::ulong(0),
        CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE
        | CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE
        | CL_DEVICE_MAX_ON_DEVICE_QUEUES
        | CL_DEVICE_MAX_ON_DEVICE_EVENTS
        | CL_DEVICE_MAX_PIPE_ARGS
        | CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS
        | CL_DEVICE_PIPE_MAX_PACKET_SIZE => Info::uint(0),
        _ => return None,
    })
}
