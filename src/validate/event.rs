//! Checks for calls on one event.

use opencl_sys::{CL_COMPLETE, CL_RUNNING, CL_SUBMITTED, cl_int};

use crate::error::{Result, ensure};
use crate::object::event::Event;

pub fn user_status(event: &Event, status: cl_int) -> Result<()> {
    ensure!(event.place().is_none(), CL_INVALID_EVENT, "the event is a command's, not a user event");
    ensure!(status <= CL_COMPLETE, CL_INVALID_VALUE, "status {status} is neither CL_COMPLETE nor negative");
    Ok(())
}

pub fn callback_status(status: cl_int) -> Result<()> {
    let is_known = matches!(status, CL_SUBMITTED | CL_RUNNING | CL_COMPLETE);
    ensure!(is_known, CL_INVALID_VALUE, "a callback cannot wait for status {status}");
    Ok(())
}

pub fn has_times(event: &Event) -> Result<()> {
    ensure!(event.is_profiled(), CL_PROFILING_INFO_NOT_AVAILABLE, "no profiling queue made this event");
    let status = event.status();
    ensure!(status == CL_COMPLETE, CL_PROFILING_INFO_NOT_AVAILABLE, "the event has status {status}");
    Ok(())
}
