//! Checks for creating queues, and for lists of events.

use opencl_sys::{
    CL_QUEUE_PROPERTIES, CL_QUEUE_SIZE, cl_command_queue_properties, cl_event, cl_queue_properties,
};

use super::context::owns;
use super::flags::known;
use super::list::{List, Properties, resolve_all};
use crate::error::{Error, Result, code, ensure};
use crate::object::context::Context;
use crate::object::event::Events;
use crate::object::queue::QueueFlags;

pub fn flags(bits: cl_command_queue_properties) -> Result<QueueFlags> {
    let flags: QueueFlags = known(bits, "queue properties")?;
    for (flag, needed) in [
        (QueueFlags::ON_DEVICE, QueueFlags::OUT_OF_ORDER),
        (QueueFlags::ON_DEVICE_DEFAULT, QueueFlags::ON_DEVICE),
    ] {
        ensure!(
            !flags.contains(flag) || flags.contains(needed),
            CL_INVALID_VALUE,
            "{flag:?} needs {needed:?}"
        );
    }
    ensure!(QueueFlags::SUPPORTED.contains(flags), CL_INVALID_QUEUE_PROPERTIES, "there are no device queues");
    Ok(flags)
}

pub fn properties(properties: &Properties<cl_queue_properties>) -> Result<QueueFlags> {
    let names = [CL_QUEUE_PROPERTIES.into(), CL_QUEUE_SIZE.into()];
    let [bits, size] = properties.values(names, code!(CL_INVALID_VALUE))?;
    let flags = flags(bits.unwrap_or(0))?;
    ensure!(size.is_none(), CL_INVALID_VALUE, "only a device queue has a CL_QUEUE_SIZE");
    Ok(flags)
}

/// The events that a command in `context` waits for.
pub fn wait_list(context: &Context, list: &List<cl_event>) -> Result<Events> {
    let code = code!(CL_INVALID_EVENT_WAIT_LIST);
    let events = resolve_all(list.optional("wait list", code)?).map_err(|error| Error { code, ..error })?;
    all_owned(context, events)
}

/// The events of a call that exists to wait for them. They share a context: the given one, if any.
pub fn awaited(context: Option<&Context>, list: &List<cl_event>) -> Result<Events> {
    let events: Events = resolve_all(list.required("event list")?)?;
    let first = events[0].context().clone();
    all_owned(context.unwrap_or(&first), events)
}

fn all_owned(context: &Context, events: Events) -> Result<Events> {
    for event in &events {
        owns(context, &**event)?;
        event.place().filter(|_| !event.has_ended()).map_or(Ok(()), |(queue, _)| queue.check_usable())?;
    }
    Ok(events)
}
