//! Reads what a kernel claims to be a string.

use std::ptr;

use ferrocl_abi::frame::Frame;

use crate::os::{self, page_bytes};

/// Knows the private memory of the work-item that prints. The default knows none.
#[derive(Default)]
pub struct StringReader(Frame);

impl StringReader {
    /// # Safety
    /// The memory that `frame` describes can be read for as long as the reader lives.
    pub unsafe fn new(frame: Frame) -> Self {
        Self(frame)
    }

    /// The bytes before the first zero, but no more than `most`. `None` if they run into memory that cannot be read.
    pub fn read(&self, pointer: u64, most: usize) -> Option<Vec<u8>> {
        let is_private = self.0.locate(pointer).is_some();
        let mut text = Vec::new();
        for next in (pointer..=u64::MAX).take(most) {
            let address = if is_private { self.0.locate(next)? } else { next } as usize;
            let enters_page = text.is_empty() || address.is_multiple_of(page_bytes());
            if enters_page && !is_private && !os::is_readable(address) {
                return None;
            }
            // SAFETY: the byte is in the frame, as promised to `new`, or on a page that has just proved readable.
            // Other work-items may be writing it.
            match unsafe { ptr::with_exposed_provenance::<u8>(address).read_volatile() } {
                0 => break,
                byte => text.push(byte),
            }
        }
        Some(text)
    }
}

#[cfg(test)]
mod tests {
    use ferrocl_abi::frame::FRAME_ORIGIN;

    use super::*;
    use crate::os::Mapping;

    #[test]
    fn a_string_may_end_where_memory_ends_but_not_go_on() {
        let pages = Mapping::new(2 * page_bytes()).unwrap();
        let end = pages.start().wrapping_add(page_bytes());
        // SAFETY: both pages are this test's.
        unsafe {
            assert_eq!(libc::mprotect(end.cast(), page_bytes(), libc::PROT_NONE), 0);
            end.sub(4).copy_from(b"a\0bc".as_ptr(), 4);
        }
        let before_end = |bytes, most| StringReader::default().read(end as u64 - bytes, most);
        assert_eq!(before_end(4, 9).unwrap(), b"a");
        assert_eq!(before_end(2, 2).unwrap(), b"bc");
        assert_eq!([before_end(2, 3), before_end(0, 1)], [None, None]);
    }

    #[test]
    fn a_private_string_stays_in_its_frame() {
        let frame = Frame { start: b"abcd....e\0fg....".as_ptr() as u64, stride: 8, bytes: 8 };
        // SAFETY: the frame lies in the literal.
        let strings = unsafe { StringReader::new(frame) };
        assert_eq!(strings.read(FRAME_ORIGIN + 1, 9).unwrap(), b"bcde");
        assert_eq!(strings.read(FRAME_ORIGIN + 6, 9), None);
    }
}
