//! Entry points of events.

use std::sync::Arc;

use opencl_sys::*;

use super::info::{Info, unknown_query};
use crate::error::Result;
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
    validate::event::user_status(&event, status)?;
    event.set_user_status(status)
}

pub fn wait(events: List<cl_event>) -> Result<()> {
    schedule::wait_for_all(&validate::queue::awaited(None, &events)?)
}

pub fn add_callback(event: Arc<Event>, status: cl_int, callback: Option<EventCallback>) -> Result<()> {
    validate::event::callback_status(status)?;
    event.add_callback(status, validate::pointer::given(callback, "the callback")?)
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
    validate::event::has_times(&event)?;
    Ok(Info::ulong(event.time_of(status)))
}
