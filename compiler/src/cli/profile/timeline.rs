//! A profile in the JSON of Chrome's traces, with a track for each queue and for each thread that compiles.

use std::fs::File;
use std::io::{self, BufWriter, Write};

use ferrocl_protocol::profile::{Activity, Span};
use rustc_hash::FxHashMap;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::spans::{self, Category};

/// Tracks pose as threads. Their ids start above Linux's, or one might be taken for a process's main thread.
const FIRST_TRACK: usize = 1 << 23;

pub fn write(file: File, spans: &[Span]) -> io::Result<()> {
    let mut tracks = Tracks::default();
    let places: Vec<usize> = spans.iter().map(|span| FIRST_TRACK + tracks.place(span)).collect();
    let origin = spans.first().map_or(0, |first| first.start);
    let names = tracks.all.iter().zip(FIRST_TRACK..).map(|(track, id)| {
        json!({"ph": "M", "name": "thread_name", "pid": track.process, "tid": id, "args": {"name": track.name}})
    });
    let slices = spans.iter().zip(&places).map(|(span, &track)| slice(span, track, origin));
    let mut writer = BufWriter::new(file);
    serde_json::to_writer(&mut writer, &Trace { events: names.chain(slices) })?;
    writer.flush()
}

/// Events are made one at a time, as there may be millions.
#[derive(Serialize)]
#[serde(bound = "I: Iterator<Item = Value> + Clone")]
struct Trace<I> {
    #[serde(rename = "traceEvents", serialize_with = "as_list")]
    events: I,
}

fn as_list<S: Serializer>(events: &(impl Iterator<Item = Value> + Clone), to: S) -> Result<S::Ok, S::Error> {
    to.collect_seq(events.clone())
}

fn slice(span: &Span, track: usize, origin: u64) -> Value {
    let microseconds = |from: u64, to: u64| to.saturating_sub(from) as f64 / 1e3;
    let mut details = match &span.activity {
        Activity::Launch { global_size, local_size, .. } => {
            json!({"global_size": global_size, "local_size": local_size})
        }
        Activity::Transfer { bytes, .. } => json!({"bytes": bytes}),
        Activity::Build { options, kernels, .. } => json!({"options": options, "kernels": kernels}),
        Activity::HostFunction | Activity::Replay | Activity::Generation { .. } => json!({}),
    };
    details["thread"] = span.thread.into();
    let mut event = json!({
        "ph": if span.end.is_some() { "X" } else { "B" },
        "name": spans::name(span),
        "cat": Category::of(span).title(),
        "pid": span.process,
        "tid": track,
        "ts": microseconds(origin, span.start),
        "args": details,
    });
    if let Some(end) = span.end {
        event["dur"] = microseconds(span.start, end).into();
    }
    event
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Owner {
    /// Queues are numbered from 1 in each process, in the order of their first commands.
    Queue(usize),
    Thread(u32),
}

struct Track {
    process: u32,
    name: String,
    busy_until: u64,
    /// The thread of the last span.
    thread: u32,
}

/// Slices of one track must nest, so a queue that runs several commands at once gets several tracks.
#[derive(Default)]
struct Tracks {
    all: Vec<Track>,
    by_owner: FxHashMap<(u32, Owner), Vec<usize>>,
    queue_numbers: FxHashMap<u32, FxHashMap<u64, usize>>,
}

impl Tracks {
    /// The position of the span's track. Spans must come in the order of their starts.
    fn place(&mut self, span: &Span) -> usize {
        let owner = self.owner(span);
        let owned = self.by_owner.entry((span.process, owner)).or_default();
        let is_free = |&index: &usize| self.all[index].busy_until <= span.start;
        let encloses = |index: &usize| !is_free(index) && self.all[*index].thread == span.thread;
        let found = owned.iter().copied().find(encloses).or_else(|| owned.iter().copied().find(is_free));
        let index = found.unwrap_or_else(|| {
            let name = match owner {
                Owner::Queue(number) => format!("queue {number}"),
                Owner::Thread(id) => format!("thread {id}"),
            };
            owned.push(self.all.len());
            self.all.push(Track { process: span.process, name, busy_until: 0, thread: 0 });
            self.all.len() - 1
        });
        let track = &mut self.all[index];
        track.busy_until = track.busy_until.max(span.end.unwrap_or(u64::MAX));
        track.thread = span.thread;
        index
    }

    fn owner(&mut self, span: &Span) -> Owner {
        let Some(handle) = span.queue else { return Owner::Thread(span.thread) };
        let numbers = self.queue_numbers.entry(span.process).or_default();
        let next = numbers.len() + 1;
        Owner::Queue(*numbers.entry(handle).or_insert(next))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_share_a_track_only_if_they_nest_or_follow() {
        let mut tracks = Tracks::default();
        let commands = [(1, 0, 10), (2, 1, 20), (1, 2, 3), (2, 12, 13), (3, 14, 15)];
        let places = commands.map(|(thread, start, end)| {
            let activity = Activity::Replay;
            tracks.place(&Span { process: 1, thread, queue: Some(64), activity, start, end: Some(end) })
        });
        assert_eq!(places, [0, 1, 0, 1, 0]);
    }
}
