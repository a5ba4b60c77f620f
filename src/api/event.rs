//! Entry points of events.

use std::sync::Arc;

use opencl_sys::*;

use super::argument::required;
use super::info::{Info, unknown_query};
use crate::error::{Result, bail, ensure};
use crate::object::callback::EventCallback;
use crate::object::context::Context;
use crate::object::event::Event;
use crate::object::handle::Object;
use crate::object::schedule;
use crate::validate;
use crate::validate::list::List;

pub fn create_user(context: Arc<Context>) -> Result<Arc<Event>> {
    Ok(Event::user(context))
}

pub fn set_user_status(event: Arc<Event>, status: cl_int) -> Result<()> {
    ensure!(event.place().is_none(), CL_INVALID_EVENT, "the event is a command's, not a user event");
    ensure!(status <= CL_COMPLETE, CL_INVALID_VALUE, "status {status} is neither CL_COMPLETE nor negative");
    event.set_user_status(status)
}

pub fn wait(events: List<cl_event>) -> Result<()> {
    let events = validate::queue::awaited(None, &events)?;
    events.iter().for_each(schedule::wait);
    if let Some(failed) = events.iter().find(|event| event.status() != CL_COMPLETE) {
        let (handle, status) = (failed.handle().raw(), failed.status());
        bail!(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "event {handle:?} ended with status {status}");
    }
    Ok(())
}

pub fn add_callback(event: Arc<Event>, status: cl_int, callback: Option<EventCallback>) -> Result<()> {
    let is_known = matches!(status, CL_SUBMITTED | CL_RUNNING | CL_COMPLETE);
    ensure!(is_known, CL_INVALID_VALUE, "a callback cannot wait for status {status}");
    event.add_callback(status, required(callback)?)
}

pub fn info(event: Arc<Event>, name: cl_event_info) -> Result<Info> {
    Ok(match name {
        CL_EVENT_COMMAND_QUEUE => Info::optional_handle(event.place().map(|(queue, _)| queue)),
        CL_EVENT_CONTEXT => Info::handle(event.context()),
        CL_EVENT_COMMAND_TYPE => Info::uint(event.command_type()),
        CL_EVENT_COMMAND_EXECUTION_STATUS => Info::int(event.status()),
        CL_EVENT_REFERENCE_COUNT => Info::uint(event.handle().references()),
        _ => return Err(unknown_query(name)),
    })
}

pub fn profiling_info(event: Arc<Event>, name: cl_profiling_info) -> Result<Info> {
    let status = match name {
        CL_PROFILING_COMMAND_QUEUED => CL_QUEUED,
        CL_PROFILING_COMMAND_SUBMIT => CL_SUBMITTED,
        CL_PROFILING_COMMAND_START => CL_RUNNING,
        CL_PROFILING_COMMAND_END | CL_PROFILING_COMMAND_COMPLETE => CL_COMPLETE,
        _ => return Err(unknown_query(name)),
    };
    event.time_of(status).map(Info::ulong)
}
