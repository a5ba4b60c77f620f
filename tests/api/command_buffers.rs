//! Command buffers, and updates of their launches.

use std::ptr::{null, null_mut};
use std::thread;

use cl_sys::{CL_INVALID_ARG_SIZE, CL_INVALID_OPERATION, CL_SUCCESS, cl_int, cl_kernel, cl_mem};
use opencl_sys::{self as khr, cl_mutable_dispatch_arg_khr, cl_mutable_dispatch_config_khr};

use crate::support::{Rig, kernel_of, set_argument};
use crate::unified::{allocate, free};

#[derive(Clone, Copy)]
struct Commands(khr::cl_command_buffer_khr);

impl Commands {
    fn new(rig: Rig, flags: u64) -> Self {
        let properties = [khr::CL_COMMAND_BUFFER_FLAGS_KHR, flags, 0];
        Self(
            extension!(clCreateCommandBufferKHR as clCreateCommandBufferKHR_t(1, &rig.queue, properties.as_ptr(), null_mut())),
        )
    }

    fn launch(self, kernel: cl_kernel, items: usize) -> Result<khr::cl_mutable_command_khr, cl_int> {
        self.launch_groups(kernel, items, &[])
    }

    fn launch_groups(
        self,
        kernel: cl_kernel,
        items: usize,
        local: &[usize],
    ) -> Result<khr::cl_mutable_command_khr, cl_int> {
        let (mut handle, local) = (null_mut(), crate::support::pointer(local));
        let code = extension!(clCommandNDRangeKernelKHR as clCommandNDRangeKernelKHR_t(
            self.0, null_mut(), null(), kernel, 1, null(), &items, local, 0, null(), null_mut(), &mut handle
        ));
        if code == CL_SUCCESS { Ok(handle) } else { Err(code) }
    }

    fn copy(self, source: cl_mem, target: cl_mem, sync_points: &[u32]) -> cl_int {
        let (count, points) = (sync_points.len() as u32, crate::support::pointer(sync_points));
        extension!(clCommandCopyBufferKHR as clCommandCopyBufferKHR_t(
            self.0, null_mut(), null(), source, target, 0, 0, 4, count, points, null_mut(), null_mut()
        ))
    }

    fn finalize(self) -> cl_int {
        extension!(clFinalizeCommandBufferKHR as clFinalizeCommandBufferKHR_t(self.0))
    }

    fn replay(self, wait_list: &[cl_sys::cl_event]) -> cl_int {
        let (count, events) = (wait_list.len() as u32, crate::support::pointer(wait_list));
        extension!(clEnqueueCommandBufferKHR as clEnqueueCommandBufferKHR_t(0, null_mut(), self.0, count, events, null_mut()))
    }

    fn configure(self, configs: &[cl_mutable_dispatch_config_khr]) -> cl_int {
        let mut configs: Vec<_> = configs.iter().map(|config| std::ptr::from_ref(config).cast()).collect();
        let types = vec![0; configs.len()];
        extension!(clUpdateMutableCommandsKHR as clUpdateMutableCommandsKHR_t(
            self.0, types.len() as u32, types.as_ptr(), configs.as_mut_ptr()
        ))
    }

    /// Gives launches new bytes for their second argument.
    fn update(self, changes: &[(khr::cl_mutable_command_khr, &[u8])]) -> cl_int {
        let argument = |(_, bytes): &(_, &[u8])| cl_mutable_dispatch_arg_khr {
            arg_index: 1,
            arg_size: bytes.len(),
            arg_value: bytes.as_ptr().cast(),
        };
        let arguments: Vec<_> = changes.iter().map(argument).collect();
        let configs = changes.iter().zip(&arguments).map(|(&(command, _), arg_list)| {
            cl_mutable_dispatch_config_khr { num_args: 1, arg_list, ..unchanged(command) }
        });
        self.configure(&configs.collect::<Vec<_>>())
    }
}

fn unchanged(command: khr::cl_mutable_command_khr) -> cl_mutable_dispatch_config_khr {
    // SAFETY: the rest are counts and pointers.
    cl_mutable_dispatch_config_khr { command, ..unsafe { std::mem::zeroed() } }
}

/// A kernel that appends its second argument to a number, as a digit.
fn appender(rig: Rig) -> (cl_kernel, cl_mem) {
    let kernel =
        rig.kernel("kernel void k(global int *number, char digit) { *number = *number * 10 + digit; }");
    let number = rig.buffer(&[0]);
    set_argument(kernel, 0, number);
    (kernel, number)
}

#[test]
fn a_replay_runs_commands_in_order_with_the_arguments_that_they_were_recorded_with() {
    let rig = Rig::new();
    let (commands, (kernel, number), copy) = (Commands::new(rig, 0), appender(rig), rig.buffer(&[0]));
    assert_eq!(commands.launch(kernel, 1), Err(cl_sys::CL_INVALID_KERNEL_ARGS));
    set_argument(kernel, 1, 1_u8);
    commands.launch(kernel, 1).unwrap();
    assert_eq!(commands.copy(number, copy, &[7]), khr::CL_INVALID_SYNC_POINT_WAIT_LIST_KHR);
    assert_eq!(commands.copy(number, copy, &[]), CL_SUCCESS);
    set_argument(kernel, 1, 2_u8);
    let handle = commands.launch(kernel, 1).unwrap();
    assert_eq!(commands.replay(&[]), CL_INVALID_OPERATION);
    assert_eq!([commands.finalize(), commands.replay(&[]), commands.replay(&[])], [CL_SUCCESS; 3]);
    assert_eq!([number, copy].map(|buffer| rig.read::<i32>(buffer)[0]), [1212, 121]);
    let refused = [commands.finalize(), commands.copy(number, copy, &[]), commands.update(&[(handle, &[3])])];
    assert_eq!(refused, [CL_INVALID_OPERATION; 3]);
}

#[test]
fn an_update_is_whole_and_leaves_replays_in_flight_alone() {
    let rig = Rig::new();
    let (commands, (kernel, number)) =
        (Commands::new(rig, khr::CL_COMMAND_BUFFER_MUTABLE_KHR), appender(rig));
    let [first, second] = [(); 2].map(|()| commands.launch(kernel, 1).unwrap());
    assert_eq!([commands.finalize(), commands.update(&[(first, &[1])])], [CL_SUCCESS; 2]);
    assert_eq!(commands.replay(&[]), CL_INVALID_OPERATION, "the second launch lacks an argument");

    let gate = rig.user_event();
    assert_eq!([commands.update(&[(second, &[2])]), commands.replay(&[gate])], [CL_SUCCESS; 2]);
    assert_eq!(commands.update(&[(first, &[9]), (second, &[9, 9])]), CL_INVALID_ARG_SIZE);
    assert_eq!([commands.update(&[(second, &[3])]), commands.replay(&[])], [CL_SUCCESS; 2]);
    ok!(clSetUserEventStatus(gate, cl_sys::CL_COMPLETE));
    assert_eq!(rig.read::<i32>(number), [1213]);
}

#[test]
fn an_update_keeps_groups_uniform_or_non_uniform() {
    let rig = Rig::new();
    let commands = Commands::new(rig, khr::CL_COMMAND_BUFFER_MUTABLE_KHR);
    let kernel = kernel_of(rig.program("kernel void k(void) {}", "-cl-std=CL3.0"));
    let [whole, partial] = [64, 70].map(|items| commands.launch_groups(kernel, items, &[16]).unwrap());
    let free_to_choose = commands.launch(kernel, 64).unwrap();
    assert_eq!(commands.finalize(), CL_SUCCESS);
    for (command, global, local, code) in [
        (whole, &[80][..], &[][..], CL_SUCCESS),
        (whole, &[70], &[], CL_INVALID_OPERATION),
        (whole, &[], &[7], CL_INVALID_OPERATION),
        (whole, &[70], &[7], CL_SUCCESS),
        (partial, &[71], &[], CL_SUCCESS),
        (partial, &[80], &[], CL_INVALID_OPERATION),
        (free_to_choose, &[71], &[], CL_SUCCESS),
        (free_to_choose, &[], &[16], CL_INVALID_OPERATION),
    ] {
        let [global_work_size, local_work_size] = [global, local].map(crate::support::pointer);
        let config =
            cl_mutable_dispatch_config_khr { global_work_size, local_work_size, ..unchanged(command) };
        assert_eq!(commands.configure(&[config]), code, "{global:?} by {local:?}");
    }
}

#[test]
fn a_blocking_free_waits_for_a_launch_to_which_an_update_has_declared_the_memory() {
    let rig = Rig::new();
    let commands = Commands::new(rig, khr::CL_COMMAND_BUFFER_MUTABLE_KHR);
    let kernel = rig.kernel(
        "kernel void k(global ulong *table, global int *done) { *(global int *)*table = 1; *done = 1; }",
    );
    let (block, mut done) = (allocate(rig, 0, 4, 0).unwrap(), 0);
    set_argument(kernel, 0, rig.buffer(&[block]));
    ok!(clSetKernelArgSVMPointer(kernel, 1, (&raw mut done).cast()));
    let command = commands.launch(kernel, 1).unwrap();
    let info = khr::cl_mutable_dispatch_exec_info_khr {
        param_name: khr::CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL,
        param_value_size: size_of_val(&block),
        param_value: (&raw const block).cast(),
    };
    let config =
        cl_mutable_dispatch_config_khr { num_exec_infos: 1, exec_info_list: &info, ..unchanged(command) };
    let gate = rig.user_event();
    assert_eq!(
        [commands.finalize(), commands.configure(&[config]), commands.replay(&[gate])],
        [CL_SUCCESS; 3]
    );
    let gate = gate.addr();
    thread::spawn(move || ok!(clSetUserEventStatus(gate as _, cl_sys::CL_COMPLETE)));
    assert_eq!((free(rig, block), done), (CL_SUCCESS, 1));
}
