//! OpenCL C's `printf`. Each call's text reaches standard output in one piece, by the end of the launch.

mod string;

use std::ffi::{c_int, c_void};
use std::slice;

use ferrocl_abi::frame::Frame;

use crate::lock::{Mutex, rank};
use crate::os::stdio::{self, Number, NumberFormatter};
use string::StringReader;

/// Text is written out whenever this much has gathered, so none is lost. It also bounds one call's fields.
pub const PRINTF_BUFFER_BYTES: usize = 1 << 20;

/// The text that a launch has printed. Dropping it writes it out.
#[derive(Default)]
pub(super) struct Output(Mutex<rank::PrintfOutput, Vec<u8>>);

impl Drop for Output {
    fn drop(&mut self) {
        flush(self.0.get_mut());
    }
}

fn flush(text: &mut Vec<u8>) {
    if !text.is_empty() {
        stdio::write_out(text);
        text.clear();
    }
}

/// An [`abi::Printf`](ferrocl_abi::Printf) whose sink is an [`Output`]. It trusts neither the format nor any slot.
///
/// # Safety
/// `sink` points to an [`Output`], and `slots` to `count` slots that the calling work-item's [`Frame`] follows.
pub(super) unsafe extern "C" fn print(
    sink: *const c_void,
    format: *const u8,
    slots: *const u64,
    count: u32,
) -> i32 {
    let count = count as usize;
    // SAFETY: the caller's promise.
    let (output, slots, strings) = unsafe {
        let frame = slots.add(count).cast::<Frame>().read();
        (&*sink.cast::<Output>(), slice::from_raw_parts(slots, count), StringReader::new(frame))
    };
    let record = strings.read(format as u64, usize::MAX).and_then(|format| render(&format, slots, &strings));
    let Some(record) = record else { return -1 };
    let mut text = output.0.lock();
    text.extend(record);
    if text.len() >= PRINTF_BUFFER_BYTES {
        flush(&mut text);
    }
    0
}

/// `None` if the format is invalid or has too few arguments, or if its fields overflow the buffer.
fn render(mut format: &[u8], slots: &[u64], strings: &StringReader) -> Option<Vec<u8>> {
    let formatter = NumberFormatter::enter()?;
    let mut slots = slots.iter();
    let mut record = Vec::new();
    loop {
        record.extend(take_while(&mut format, |byte| byte != b'%'));
        if format.split_off_first().is_none() {
            return Some(record);
        }
        let conversion = Conversion::parse(&mut format)?;
        if conversion.letter == b'%' {
            record.push(b'%');
            continue;
        }
        for component in 0..conversion.components {
            if component > 0 {
                record.push(b',');
            }
            let slot = *slots.next()?;
            match conversion.letter {
                b's' => conversion.append_string(&mut record, slot, strings)?,
                _ => conversion.append_number(&mut record, slot, &formatter)?,
            }
        }
    }
}

/// What follows a `%`.
struct Conversion<'a> {
    /// Flags, width and precision, which mean what they mean in C.
    layout: &'a [u8],
    is_left_aligned: bool,
    width: usize,
    precision: Option<usize>,
    components: usize,
    /// The width of an integer argument.
    bits: u32,
    letter: u8,
}

impl<'a> Conversion<'a> {
    fn parse(format: &mut &'a [u8]) -> Option<Self> {
        let whole = *format;
        let is_left_aligned = take_while(format, |byte| b"-+ #0".contains(&byte)).contains(&b'-');
        let width = take_number(format)?;
        let precision = if take_prefix(format, b".") { Some(take_number(format)?) } else { None };
        let layout = &whole[..whole.len() - format.len()];
        let components = if take_prefix(format, b"v") {
            take_number(format).filter(|count| [2, 3, 4, 8, 16].contains(count))?
        } else {
            1
        };
        let bits = match take_while(format, |byte| b"hltz".contains(&byte)) {
            b"hh" => 8,
            b"h" => 16,
            b"" | b"hl" => 32,
            b"l" | b"ll" | b"t" | b"z" => 64,
            _ => return None,
        };
        let letter = *format.split_off_first()?;
        Some(Self { layout, is_left_aligned, width, precision, components, bits, letter })
    }

    fn append_string(&self, record: &mut Vec<u8>, pointer: u64, strings: &StringReader) -> Option<()> {
        let placeholder: &[u8] = if pointer == 0 { b"(null)" } else { b"(invalid)" };
        let text = strings.read(pointer, self.precision.unwrap_or(PRINTF_BUFFER_BYTES + 1));
        let text = text.as_deref().unwrap_or(placeholder);
        let (start, padding) = (record.len(), self.width.saturating_sub(text.len()));
        record.resize(within_buffer(start + text.len() + padding)?, b' ');
        let start = if self.is_left_aligned { start } else { start + padding };
        record[start..][..text.len()].copy_from_slice(text);
        Some(())
    }

    fn append_number(&self, record: &mut Vec<u8>, slot: u64, formatter: &NumberFormatter) -> Option<()> {
        let unused = 64 - self.bits;
        let number = match self.letter {
            b'd' | b'i' => Number::Signed((slot << unused) as i64 >> unused),
            b'o' | b'u' | b'x' | b'X' => Number::Unsigned(slot << unused >> unused),
            b'c' => Number::Character(slot as c_int),
            b'p' => Number::Address(slot as usize),
            _ => Number::Float(f64::from_bits(slot)),
        };
        formatter.append(record, PRINTF_BUFFER_BYTES, self.layout, self.letter, number)
    }
}

fn within_buffer(bytes: usize) -> Option<usize> {
    (bytes <= PRINTF_BUFFER_BYTES).then_some(bytes)
}

fn take_while<'a>(text: &mut &'a [u8], wanted: impl Fn(u8) -> bool) -> &'a [u8] {
    let (taken, rest) = text.split_at(text.iter().take_while(|&&byte| wanted(byte)).count());
    *text = rest;
    taken
}

fn take_prefix(text: &mut &[u8], prefix: &[u8]) -> bool {
    text.strip_prefix(prefix).map(|rest| *text = rest).is_some()
}

/// No digits mean 0. `None` for a number beyond the buffer's size.
fn take_number(text: &mut &[u8]) -> Option<usize> {
    take_while(text, |byte| byte.is_ascii_digit())
        .iter()
        .try_fold(0, |number, digit| within_buffer(number * 10 + usize::from(digit - b'0')))
}

#[cfg(test)]
mod fuzz;

#[cfg(test)]
mod tests {
    use super::*;

    fn text(format: &str, slots: &[u64]) -> Option<String> {
        render(format.as_bytes(), slots, &StringReader::default())
            .map(|bytes| String::from_utf8(bytes).unwrap())
    }

    #[test]
    fn scalars_follow_c() {
        let slots = [0xffff_fffe, 0x1ff, u64::MAX, 1.5f64.to_bits(), 65, c"text".as_ptr() as u64];
        let printed = text("%+04d %#hhx %ld %-6.2f| %c %.3s 100%%", &slots).unwrap();
        assert_eq!(printed, "-002 0xff -1 1.50  | A tex 100%");
    }

    #[test]
    fn strings_are_padded_and_cut_but_placeholders_stay_whole() {
        let word = c"word".as_ptr() as u64;
        let printed = text("%6s|%-6.2s|%.0s|%.2s|%10s|%s", &[word, word, word, 0, 5, u64::MAX]).unwrap();
        assert_eq!(printed, "  word|wo    ||(null)| (invalid)|(invalid)");
    }

    #[test]
    fn vectors_apply_the_layout_to_each_component() {
        let slots = [0xfb, 1, 0xfb, 0.5f64.to_bits(), f64::INFINITY.to_bits()];
        assert_eq!(text("%3v3hhd %.1v2hlf", &slots).unwrap(), " -5,  1, -5 0.5,inf");
    }

    #[test]
    fn fields_that_overflow_the_buffer_print_nothing() {
        assert_eq!(text("%500000v2d", &[1, 2]).unwrap().len(), 1_000_001);
        assert_eq!(text("%500000v3d", &[1, 2, 3]), None);
    }

    #[test]
    fn invalid_formats_print_nothing() {
        for format in ["%", "%n", "%*d", "%v5d", "%lhd", "%d %d", "%99999999999999999999d"] {
            assert_eq!(text(format, &[1]), None, "{format}");
        }
    }
}
