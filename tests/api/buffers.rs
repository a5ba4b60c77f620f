//! Buffers, their parts, transfers and mappings.

use std::ffi::c_void;
use std::ptr::{null, null_mut};

use cl_sys::*;

use crate::support::Rig;
use crate::{mailbox, tell};

fn counting(size: usize) -> Vec<u8> {
    (0..size).map(|at| (at % 251) as u8).collect()
}

fn plain(rig: Rig, flags: cl_mem_flags, size: usize) -> Result<cl_mem, cl_int> {
    create!(clCreateBuffer(rig.context, flags, size, null_mut()))
}

fn part(parent: cl_mem, flags: cl_mem_flags, origin: usize, size: usize) -> Result<cl_mem, cl_int> {
    let region = cl_buffer_region { origin, size };
    create!(clCreateSubBuffer(parent, flags, CL_BUFFER_CREATE_TYPE_REGION, (&raw const region).cast()))
}

fn copy(rig: Rig, source: (cl_mem, usize), target: (cl_mem, usize), size: usize) -> cl_int {
    call!(clEnqueueCopyBuffer(rig.queue, source.0, target.0, source.1, target.1, size, 0, null(), null_mut()))
}

fn fill(rig: Rig, buffer: cl_mem, pattern: &[u8], offset: usize, size: usize) -> cl_int {
    let bytes = pattern.as_ptr().cast();
    call!(clEnqueueFillBuffer(rig.queue, buffer, bytes, pattern.len(), offset, size, 0, null(), null_mut()))
}

fn map(
    rig: Rig,
    buffer: cl_mem,
    flags: cl_map_flags,
    offset: usize,
    size: usize,
) -> Result<*mut c_void, cl_int> {
    create!(clEnqueueMapBuffer(rig.queue, buffer, CL_TRUE, flags, offset, size, 0, null(), null_mut()))
}

#[test]
fn bad_buffers_are_refused() {
    let rig = Rig::new();
    assert_eq!(plain(rig, 0, 0), Err(CL_INVALID_BUFFER_SIZE));
    assert_eq!(plain(rig, 0, usize::MAX), Err(CL_INVALID_BUFFER_SIZE));
    assert_eq!(plain(rig, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 4), Err(CL_INVALID_VALUE));
    assert_eq!(plain(rig, CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR, 4), Err(CL_INVALID_VALUE));
    assert_eq!(plain(rig, CL_MEM_COPY_HOST_PTR, 4), Err(CL_INVALID_HOST_PTR));
    assert_eq!(
        create!(clCreateBuffer(rig.context, 0, 4, [0u8; 4].as_mut_ptr().cast())),
        Err(CL_INVALID_HOST_PTR)
    );
}

#[test]
fn small_and_large_transfers_keep_their_order() {
    let rig = Rig::new();
    for size in [64, 3 << 20] {
        let mut expected = counting(size);
        let (first, second) = (plain(rig, 0, size).unwrap(), plain(rig, 0, size).unwrap());
        let host = expected.as_ptr().cast();
        ok!(clEnqueueWriteBuffer(rig.queue, first, CL_FALSE, 0, size, host, 0, null(), null_mut()));
        assert_eq!(copy(rig, (first, 0), (second, 0), size), CL_SUCCESS);
        assert_eq!(fill(rig, second, &[1, 2, 3, 4], 8, 8), CL_SUCCESS);
        let result = rig.read::<u8>(second);
        expected[8..16].copy_from_slice(&[1, 2, 3, 4, 1, 2, 3, 4]);
        assert!(result == expected);
    }
}

#[test]
fn bad_transfers_are_refused() {
    let rig = Rig::new();
    let (buffer, foreign) = (rig.buffer(&counting(512)), Rig::new().buffer(&[0u8; 512]));
    assert_eq!(copy(rig, (buffer, 0), (foreign, 0), 4), CL_INVALID_CONTEXT);
    assert_eq!(copy(rig, (buffer, 509), (buffer, 0), 4), CL_INVALID_VALUE);
    assert_eq!(copy(rig, (buffer, usize::MAX), (buffer, 0), 4), CL_INVALID_VALUE);
    assert_eq!(copy(rig, (buffer, 0), (buffer, 3), 4), CL_MEM_COPY_OVERLAP);
    assert_eq!(copy(rig, (buffer, 130), (part(buffer, 0, 128, 64).unwrap(), 0), 4), CL_MEM_COPY_OVERLAP);
    assert_eq!(fill(rig, buffer, &[0; 3], 0, 6), CL_INVALID_VALUE);
    assert_eq!(fill(rig, buffer, &[0; 4], 2, 8), CL_INVALID_VALUE);
    assert_eq!(fill(rig, buffer, &[0; 256], 0, 256), CL_INVALID_VALUE);
    assert_eq!(rig.read::<u8>(buffer), counting(512));
}

#[test]
fn rectangles_may_interleave_but_not_overlap() {
    let rig = Rig::new();
    let buffer = rig.buffer(&counting(16));
    let copy_to = |target: [usize; 3], pitch| {
        let (from, to, region) = ([0usize; 3].as_ptr(), target.as_ptr(), [2usize, 3, 1].as_ptr());
        let (queue, none) = (rig.queue, null_mut());
        call!(clEnqueueCopyBufferRect(
            queue,
            buffer,
            buffer,
            from,
            to,
            region,
            pitch,
            0,
            pitch,
            0,
            0,
            null(),
            none
        ))
    };
    assert_eq!(copy_to([1, 1, 0], 4), CL_MEM_COPY_OVERLAP);
    assert_eq!(copy_to([2, 2, 0], 4), CL_INVALID_VALUE);
    assert_eq!(copy_to([2, 0, 0], 1), CL_INVALID_VALUE);
    assert_eq!(copy_to([2, 0, 0], usize::MAX), CL_INVALID_VALUE);
    assert_eq!(copy_to([2, 1, 0], 4), CL_SUCCESS);
    assert_eq!(rig.read::<u8>(buffer), [0, 1, 2, 3, 4, 5, 0, 1, 8, 9, 4, 5, 12, 13, 8, 9]);

    let mut host = [99u8; 6];
    let (from, to, region) = ([1usize, 0, 1].as_ptr(), [1usize, 0, 0].as_ptr(), [2usize, 2, 1].as_ptr());
    let (queue, out) = (rig.queue, host.as_mut_ptr().cast());
    ok!(clEnqueueReadBufferRect(
        queue,
        buffer,
        CL_TRUE,
        from,
        to,
        region,
        4,
        8,
        3,
        0,
        out,
        0,
        null(),
        null_mut()
    ));
    assert_eq!(host, [99, 9, 4, 99, 13, 8]);
}

#[test]
fn a_sub_buffer_shares_bytes_and_inherits_limits() {
    let rig = Rig::new();
    let parent = plain(rig, CL_MEM_READ_ONLY | CL_MEM_HOST_READ_ONLY, 512).unwrap();
    assert_eq!(part(parent, 0, 4, 4), Err(CL_MISALIGNED_SUB_BUFFER_OFFSET));
    assert_eq!(part(parent, 0, 384, 129), Err(CL_INVALID_VALUE));
    assert_eq!(part(parent, 0, 0, 0), Err(CL_INVALID_BUFFER_SIZE));
    assert_eq!(part(parent, CL_MEM_READ_WRITE, 0, 4), Err(CL_INVALID_VALUE));
    assert_eq!(part(parent, CL_MEM_HOST_WRITE_ONLY, 0, 4), Err(CL_INVALID_VALUE));

    let child = part(parent, 0, 128, 2).unwrap();
    assert_eq!(part(child, 0, 0, 1), Err(CL_INVALID_MEM_OBJECT));
    assert_eq!(
        query!(u64, clGetMemObjectInfo(child, CL_MEM_FLAGS)),
        CL_MEM_READ_ONLY | CL_MEM_HOST_READ_ONLY
    );
    assert_eq!(map(rig, child, CL_MAP_WRITE, 0, 2), Err(CL_INVALID_OPERATION));
    assert_eq!(fill(rig, parent, &[6, 7], 128, 2), CL_SUCCESS);
    ok!(clReleaseMemObject(parent));
    assert_eq!(rig.read::<u8>(child), [6, 7]);
}

#[test]
fn the_hosts_memory_is_used_and_mapped_in_place() {
    let rig = Rig::new();
    let mut host = [0u8; 65];
    let odd: *mut c_void = host[1..].as_mut_ptr().cast();
    let buffer = create!(clCreateBuffer(rig.context, CL_MEM_USE_HOST_PTR, 64, odd)).unwrap();
    assert_eq!(fill(rig, buffer, &[9], 0, 64), CL_SUCCESS);
    let mapped = map(rig, buffer, CL_MAP_READ | CL_MAP_WRITE, 8, 8).unwrap();
    assert_eq!((mapped, &host[..3]), (odd.wrapping_byte_add(8), &[0, 9, 9][..]));

    assert_eq!(map(rig, buffer, CL_MAP_WRITE, 15, 2), Err(CL_INVALID_OPERATION));
    assert_eq!(map(rig, buffer, CL_MAP_READ | CL_MAP_WRITE_INVALIDATE_REGION, 0, 2), Err(CL_INVALID_VALUE));
    assert_eq!(query!(cl_uint, clGetMemObjectInfo(buffer, CL_MEM_MAP_COUNT)), 1);
    let unmap = || call!(clEnqueueUnmapMemObject(rig.queue, buffer, mapped, 0, null(), null_mut()));
    assert_eq!([unmap(), unmap()], [CL_SUCCESS, CL_INVALID_VALUE]);
}

#[test]
fn destructors_run_newest_first_after_the_last_command() {
    extern "C" fn destroyed<const ORDER: u8>(_: cl_mem, mailbox: *mut c_void) {
        tell(mailbox, ORDER);
    }
    let rig = Rig::new();
    let (buffer, gate, (data, calls)) = (rig.buffer(&[0u8; 4]), rig.user_event(), mailbox::<u8>());
    ok!(clSetMemObjectDestructorCallback(buffer, Some(destroyed::<1>), data));
    ok!(clSetMemObjectDestructorCallback(buffer, Some(destroyed::<2>), data));
    ok!(clEnqueueFillBuffer(rig.queue, buffer, c"".as_ptr().cast(), 1, 0, 4, 1, &gate, null_mut()));
    ok!(clReleaseMemObject(buffer));
    assert!(calls.is_empty());
    ok!(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_eq!([calls.next(), calls.next()], [2, 1]);
}
