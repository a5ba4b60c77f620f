//! The sums of a profile, as text.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use ferrocl_abi::facts::Effort;
use ferrocl_protocol::profile::{Activity, Span};

use super::spans::{self, Category};

/// The spans with one name. Times are in nanoseconds.
#[derive(Default)]
struct Row {
    times: Vec<u64>,
    bytes: u64,
}

pub fn render(spans: &[Span]) -> String {
    if spans.is_empty() {
        return "ferrocl: the program built nothing and ran nothing on this driver\n".into();
    }
    let mut sections: BTreeMap<Category, BTreeMap<String, Row>> = BTreeMap::new();
    for span in spans {
        let Some(end) = span.end else { continue };
        let row = sections.entry(Category::of(span)).or_default().entry(spans::name(span)).or_default();
        row.times.push(end.saturating_sub(span.start));
        if let Activity::Transfer { bytes, .. } = span.activity {
            row.bytes += bytes;
        }
    }
    let sections = sections.into_iter().map(|(category, rows)| section(category, rows));
    sections.chain(spans.iter().filter_map(unfinished)).collect()
}

fn section(category: Category, rows: BTreeMap<String, Row>) -> String {
    // The name is last, so a long one moves no column.
    let line = |[total, count, least, median, most, bytes]: [&str; 6], name: &str| {
        let bytes = if category == Category::Transfer { format!(" {bytes:>13}") } else { String::new() };
        format!("{total:>10} {count:>7} {least:>9} {median:>9} {most:>9}{bytes}  {name}\n")
    };
    let mut rows = Vec::from_iter(rows);
    rows.sort_by_cached_key(|(_, row)| Reverse(row.times.iter().sum::<u64>()));
    let mut text = String::from("\n");
    text += &line(["total ms", "count", "min ms", "median ms", "max ms", "bytes"], category.title());
    for (name, Row { mut times, bytes }) in rows {
        times.sort_unstable();
        let count = times.len();
        let [total, least, median, most] =
            [times.iter().sum(), times[0], times[(count - 1) / 2], times[count - 1]]
                .map(|nanoseconds| format!("{:.3}", nanoseconds as f64 / 1e6));
        let cells = [&total, &count.to_string(), &least, &median, &most, &bytes.to_string()];
        text += &line(cells.map(String::as_str), &name.escape_debug().to_string());
    }
    text
}

fn unfinished(span: &Span) -> Option<String> {
    // Healthy programs often end while a kernel is tuned in the background.
    let is_tuning = matches!(span.activity, Activity::Generation { effort: Effort::Thorough, .. });
    (span.end.is_none() && !is_tuning).then(|| {
        let (category, name) = (Category::of(span).title(), spans::name(span));
        format!("\nunfinished in process {}: {category} {name:?}\n", span.process)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn launch(kernel: &str, milliseconds: u64) -> Span {
        let activity = Activity::Launch { kernel: kernel.into(), global_size: vec![1], local_size: None };
        Span {
            process: 1,
            thread: 1,
            queue: None,
            activity,
            start: 7,
            end: Some(7 + milliseconds * 1_000_000),
        }
    }

    #[test]
    fn the_greatest_total_is_first() {
        let text = render(&[launch("many", 9), launch("long", 10), launch("many", 1), launch("many", 2)]);
        let expected = "
  total ms   count    min ms median ms    max ms  kernel
    12.000       3     1.000     2.000     9.000  many
    10.000       1    10.000    10.000    10.000  long
";
        assert_eq!(text, expected);
    }
}
