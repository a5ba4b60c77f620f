//! Random calls, valid and invalid, from several threads and from callbacks, against a model.
//!
//! The model does not depend on timing. A user event's fate is drawn when it is made, a command fails if its
//! wait list does, and each command computes a cell of its own from that of a command which it must follow.

use std::ffi::c_void;
use std::ptr::{null, null_mut};
use std::sync::atomic::{AtomicI32, AtomicIsize, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::thread;

use cl_sys::*;
use fastrand::Rng;

use crate::alone;
use crate::events::{DOOMED, marker, status};
use crate::fuzzing::fuzz;
use crate::process::{assert_no_panic, eventually, watched_rig};
use crate::support::{Rig, kernel_of, pointer, set_argument};

const THREADS: usize = 4;
const STEPS: isize = 400;
const SOURCE: &str =
    "kernel void k(global int *own, global int *earlier) { if (get_global_id(0) == 0) *own = *earlier + 1; }";

/// A reference to an object, which is released by whichever thread drops it.
struct Held(usize, unsafe extern "system" fn(*mut c_void) -> cl_int);

impl Held {
    fn raw(&self) -> *mut c_void {
        self.0 as _
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        // SAFETY: the function suits the handle.
        assert_eq!(unsafe { self.1(self.raw()) }, CL_SUCCESS);
    }
}

/// A buffer, and what it holds once its command has ended.
struct Cell {
    buffer: Held,
    value: i32,
}

/// An event, and the status that it will end with.
struct Node {
    event: Held,
    fate: cl_int,
    cell: Option<Arc<Cell>>,
}

struct Queue {
    queue: Held,
    is_in_order: bool,
    latest: Pool<Cell>,
    /// Cells that every later command finds written.
    ordered: Pool<Cell>,
}

/// Objects leave a pool before they are dropped, because a release may call back.
struct Pool<T>(Mutex<Vec<Arc<T>>>);

impl<T> Pool<T> {
    fn new() -> Self {
        Self(Mutex::default())
    }

    fn add(&self, item: Arc<T>) {
        self.0.lock().unwrap().push(item);
    }

    /// Recent items are the likeliest to be in flight.
    fn pick(&self, rng: &mut Rng) -> Option<Arc<T>> {
        let items = self.0.lock().unwrap();
        rng.choice(&items[items.len().saturating_sub(6)..]).cloned()
    }

    fn take(&self, rng: &mut Rng) -> Option<Arc<T>> {
        let mut items = self.0.lock().unwrap();
        rng.choice(0..items.len()).map(|index| items.remove(index))
    }
}

struct World {
    rig: Rig,
    program: Held,
    /// An event of another context, and one that has been released.
    stranger: usize,
    stale: usize,
    queues: Pool<Queue>,
    nodes: Pool<Node>,
    unset: Pool<Node>,
    steps_left: AtomicIsize,
    callbacks_due: AtomicUsize,
}

type Callback = Box<dyn FnOnce(cl_int) + Send>;

extern "C" fn on_status(_: cl_event, status: cl_int, callback: *mut c_void) {
    // SAFETY: `World::callback` made the box, and the driver calls once.
    unsafe { Box::from_raw(callback.cast::<Callback>())(status) };
}

extern "C" fn on_destruction(buffer: cl_mem, callback: *mut c_void) {
    on_status(buffer, CL_COMPLETE, callback);
}

extern "C" fn add_one(addresses: *mut c_void) {
    // SAFETY: the command's arguments are two buffers of one integer each.
    unsafe {
        let [own, earlier] = *addresses.cast::<[*mut i32; 2]>();
        *own = *earlier + 1;
    }
}

impl World {
    /// Returns false once the round has had all its steps.
    fn step(self: &Arc<Self>, rng: &mut Rng, may_block: bool) -> bool {
        if self.steps_left.fetch_sub(1, SeqCst) <= 0 {
            return false;
        }
        let queue = self.queues.pick(rng).filter(|_| rng.u8(..40) > 0).unwrap_or_else(|| self.new_queue(rng));
        match (rng.u8(..20), self.nodes.pick(rng)) {
            (0, _) => self.new_user_event(rng),
            (1, _) => drop(self.queues.take(rng).filter(|_| rng.bool()).map(|queue| self.queues.add(queue))),
            (2..5, _) => drop((self.nodes.take(rng), queue.latest.take(rng), queue.ordered.take(rng))),
            (5, _) => self.barrier(rng, &queue),
            (6, _) => self.misuse(rng, &queue),
            (7..9, Some(node)) => self.watch(rng, &node),
            (9, Some(node)) if may_block => wait(&queue, &node, rng),
            (10, _) if may_block => ok!(clFinish(queue.queue.raw())),
            _ => self.command(rng, &queue),
        }
        true
    }

    fn new_queue(&self, rng: &mut Rng) -> Arc<Queue> {
        let flags = rng.u64(..4);
        let queue = Arc::new(Queue {
            queue: Held(self.rig.with_queue(flags).queue as usize, clReleaseCommandQueue),
            is_in_order: flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE == 0,
            latest: Pool::new(),
            ordered: Pool::new(),
        });
        self.queues.add(queue.clone());
        queue
    }

    fn new_user_event(&self, rng: &mut Rng) {
        let (event, fate) = (Held(self.rig.user_event() as usize, clReleaseEvent), rng.i32(-2..4).min(0));
        let node = Arc::new(Node { event, fate, cell: None });
        self.nodes.add(node.clone());
        self.unset.add(node);
    }

    /// Returns whether there was a user event to set.
    fn set_user_event(&self, rng: &mut Rng) -> bool {
        let Some(node) = self.unset.take(rng) else { return false };
        ok!(clSetUserEventStatus(node.event.raw(), node.fate));
        assert_eq!(call!(clSetUserEventStatus(node.event.raw(), CL_COMPLETE)), CL_INVALID_OPERATION);
        true
    }

    /// User data for a callback that makes its check and then takes a step of its own.
    fn callback(self: &Arc<Self>, rng: &mut Rng, check: impl FnOnce(cl_int) + Send + 'static) -> *mut c_void {
        self.callbacks_due.fetch_add(1, SeqCst);
        let (world, mut rng) = (self.clone(), rng.fork());
        let callback: Callback = Box::new(move |status| {
            check(status);
            world.step(&mut rng, false);
            world.callbacks_due.fetch_sub(1, SeqCst);
        });
        Box::into_raw(Box::new(callback)).cast()
    }

    fn watch(self: &Arc<Self>, rng: &mut Rng, node: &Node) {
        let (awaited, fate) = (rng.i32(CL_COMPLETE..=CL_SUBMITTED), node.fate);
        let check = move |told| match fate {
            CL_COMPLETE => assert_eq!(told, awaited),
            _ => assert!(told == fate || (told == awaited && awaited == CL_SUBMITTED), "{told} for {fate}"),
        };
        ok!(clSetEventCallback(node.event.raw(), awaited, Some(on_status), self.callback(rng, check)));
    }

    /// A buffer of the host's memory, which must go from `first` to `value` before it is destroyed.
    fn new_cell(self: &Arc<Self>, rng: &mut Rng, first: i32, value: i32) -> Arc<Cell> {
        let memory = Box::new(AtomicI32::new(first));
        let buffer =
            create!(clCreateBuffer(self.rig.context, CL_MEM_USE_HOST_PTR, 4, memory.as_ptr().cast()));
        let check = self.callback(rng, move |_| assert_eq!(memory.load(SeqCst), value));
        ok!(clSetMemObjectDestructorCallback(buffer.unwrap(), Some(on_destruction), check));
        Arc::new(Cell { buffer: Held(buffer.unwrap() as usize, clReleaseMemObject), value })
    }

    fn command(self: &Arc<Self>, rng: &mut Rng, queue: &Queue) {
        let nodes: Vec<_> = (0..rng.usize(..3)).filter_map(|_| self.nodes.pick(rng)).collect();
        // A user event that is released unset fails those that wait for it.
        let abandoned = (rng.u8(..30) == 0).then(|| Held(self.rig.user_event() as usize, clReleaseEvent));
        let waits: Vec<_> = nodes.iter().map(|node| &node.event).chain(&abandoned).map(Held::raw).collect();
        let runs = abandoned.is_none() && nodes.iter().all(|node| node.fate == CL_COMPLETE);
        let earlier = nodes.iter().find_map(|node| node.cell.clone()).or_else(|| queue.ordered.pick(rng));
        let earlier = earlier.unwrap_or_else(|| self.new_cell(rng, 1, 1));
        let kind = rng.u8(..4);
        let cell = self.new_cell(rng, 0, if runs { earlier.value + i32::from(kind > 1) } else { 0 });

        let (raw, mut buffers, mut event) =
            (queue.queue.raw(), [cell.buffer.raw(), earlier.buffer.raw()], null_mut());
        let ([own, source], count, waits) = (buffers, waits.len() as cl_uint, pointer(&waits));
        let out = if rng.u8(..3) > 0 { &raw mut event } else { null_mut() };
        match kind {
            0 => ok!(clEnqueueCopyBuffer(raw, source, own, 0, 0, 4, count, waits, out)),
            1 => ok!(clEnqueueFillBuffer(
                raw,
                own,
                (&raw const earlier.value).cast(),
                4,
                0,
                4,
                count,
                waits,
                out
            )),
            2 => {
                let block = buffers.as_mut_ptr();
                let (places, list) = ([block, block.wrapping_add(1)], block.cast_const());
                let places = places.as_ptr().cast();
                ok!(clEnqueueNativeKernel(
                    raw,
                    Some(add_one),
                    block.cast(),
                    16,
                    2,
                    list,
                    places,
                    count,
                    waits,
                    out
                ));
            }
            _ => {
                let kernel = Held(kernel_of(self.program.raw()) as usize, clReleaseKernel);
                assert_eq!(
                    [set_argument(kernel.raw(), 0, own), set_argument(kernel.raw(), 1, source)],
                    [0; 2]
                );
                let items = if rng.u8(..8) == 0 { 200_000 } else { 1 };
                ok!(clEnqueueNDRangeKernel(raw, kernel.raw(), 1, null(), &items, null(), count, waits, out));
            }
        }
        if rng.bool() {
            if queue.is_in_order { &queue.ordered } else { &queue.latest }.add(cell.clone());
        }
        if !event.is_null() {
            let (event, fate) =
                (Held(event as usize, clReleaseEvent), if runs { CL_COMPLETE } else { DOOMED });
            self.nodes.add(Arc::new(Node { event, fate, cell: rng.bool().then_some(cell) }));
        }
    }

    /// A barrier, or a marker, stands for all that came before it.
    fn barrier(&self, rng: &mut Rng, queue: &Queue) {
        let cell = queue.latest.take(rng);
        if rng.bool() {
            ok!(clEnqueueBarrierWithWaitList(queue.queue.raw(), 0, null(), null_mut()));
            cell.into_iter().for_each(|cell| queue.ordered.add(cell));
        } else {
            let event = marker(Rig { queue: queue.queue.raw(), ..self.rig }, &[]).unwrap();
            self.nodes.add(Arc::new(Node {
                event: Held(event as usize, clReleaseEvent),
                fate: CL_COMPLETE,
                cell,
            }));
        }
    }

    /// A call that is refused, and must change nothing.
    fn misuse(self: &Arc<Self>, rng: &mut Rng, queue: &Queue) {
        let (rig, cell) = (Rig { queue: queue.queue.raw(), ..self.rig }, self.new_cell(rng, 5, 5));
        // SAFETY: every handle starts with the two words that loaders read.
        let forged = unsafe { *rig.context.cast::<[usize; 2]>() };
        let bad =
            rng.choice([self.stale as _, forged.as_ptr() as _, rig.context, self.program.raw()]).unwrap();
        let (buffer, pattern) = (cell.buffer.raw(), [9].as_ptr().cast());
        let fill = |queue, buffer, offset, waits: &[cl_event]| {
            let count = waits.len() as cl_uint;
            call!(clEnqueueFillBuffer(
                queue,
                buffer,
                pattern,
                4,
                offset,
                4,
                count,
                pointer(waits),
                null_mut()
            ))
        };
        let kernel = Held(kernel_of(self.program.raw()) as usize, clReleaseKernel);
        let (code, expected) = match rng.u8(..11) {
            0 => (fill(bad, buffer, 0, &[]), CL_INVALID_COMMAND_QUEUE),
            1 => (fill(rig.queue, bad, 0, &[]), CL_INVALID_MEM_OBJECT),
            2 => (fill(rig.queue, buffer, 0, &[bad]), CL_INVALID_EVENT_WAIT_LIST),
            3 => (fill(rig.queue, buffer, 0, &[self.stranger as _]), CL_INVALID_CONTEXT),
            4 => (fill(rig.queue, buffer, 4 << rng.u8(..62), &[]), CL_INVALID_VALUE),
            5 => (call!(clReleaseEvent(bad)), CL_INVALID_EVENT),
            6 => (call!(clRetainMemObject(bad)), CL_INVALID_MEM_OBJECT),
            7 => (call!(clWaitForEvents(1, &bad)), CL_INVALID_EVENT),
            8 => (set_argument(kernel.raw(), 0, bad), CL_INVALID_MEM_OBJECT),
            9 => (rig.launch(bad, &[1], &[]), CL_INVALID_KERNEL),
            _ => (rig.launch(kernel.raw(), &[1], &[]), CL_INVALID_KERNEL_ARGS),
        };
        assert_eq!(code, expected);
    }
}

fn wait(queue: &Queue, node: &Node, rng: &mut Rng) {
    let (event, expected) = (node.event.raw(), if node.fate == CL_COMPLETE { CL_SUCCESS } else { DOOMED });
    if let Some(cell) = node.cell.as_ref().filter(|_| rng.bool()) {
        let (queue, buffer, mut value) = (queue.queue.raw(), cell.buffer.raw(), -1);
        let place = (&raw mut value).cast();
        let code = call!(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 4, place, 1, &event, null_mut()));
        assert_eq!((code, value), (expected, if expected == CL_SUCCESS { cell.value } else { -1 }));
    } else {
        assert_eq!(call!(clWaitForEvents(1, &event)), expected);
    }
    assert_eq!(status(event), node.fate);
}

fn round(rng: &mut Rng, stranger: cl_event) {
    let (rig, reasons) = watched_rig();
    let stale = rig.user_event();
    ok!(clReleaseEvent(stale));
    let world = Arc::new(World {
        rig,
        program: Held(rig.program(SOURCE, "") as usize, clReleaseProgram),
        stranger: stranger as usize,
        stale: stale as usize,
        queues: Pool::new(),
        nodes: Pool::new(),
        unset: Pool::new(),
        steps_left: STEPS.into(),
        callbacks_due: 0.into(),
    });
    let threads = [(); THREADS].map(|()| {
        let (world, mut rng) = (world.clone(), rng.fork());
        thread::spawn(move || while world.step(&mut rng, true) {})
    });
    // This thread never blocks, so every wait of the others ends.
    eventually(|| {
        while world.set_user_event(rng) {}
        threads.iter().all(|thread| thread.is_finished())
    });
    threads.into_iter().for_each(|thread| thread.join().unwrap());
    eventually(|| {
        let was_quiet = world.callbacks_due.load(SeqCst) == 0;
        while world.set_user_event(rng) || world.nodes.take(rng).is_some() || world.queues.take(rng).is_some()
        {
        }
        was_quiet
    });
    drop(world);
    ok!(clReleaseCommandQueue(rig.queue));
    ok!(clReleaseContext(rig.context));
    // Every object holds its context, so none has leaked once that is gone.
    let ask = || call!(clGetContextInfo(rig.context, CL_CONTEXT_NUM_DEVICES, 0, null_mut(), null_mut()));
    eventually(|| ask() == CL_INVALID_CONTEXT);
    assert_no_panic(&reasons);
}

#[test]
fn random_calls_agree_with_the_model() {
    alone(|| {
        let other = Rig::new();
        // Handles are used again oldest first. With this many to spare, a stale one stays so for a round.
        let spares: Vec<_> = (0..10 * STEPS).map(|_| other.user_event()).collect();
        spares.into_iter().for_each(|event| ok!(clReleaseEvent(event)));
        let stranger = other.user_event();
        fuzz(100, |rng| round(rng, stranger));
    });
}
