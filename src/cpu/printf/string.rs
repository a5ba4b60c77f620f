//! Reads what a kernel claims to be a string.

use std::ptr;

use ferrocl_abi::frame::Frame;

use crate::os::{self, page_bytes};

/// The bytes before the first zero, but no more than `most`. `None` if they run into memory that cannot be read.
pub fn read(pointer: u64, frame: &Frame, most: usize) -> Option<Vec<u8>> {
    let is_private = frame.locate(pointer).is_some();
    let mut text = Vec::new();
    for next in (pointer..=u64::MAX).take(most) {
        let address = if is_private { frame.locate(next)? } else { next } as usize;
        let enters_page = text.is_empty() || address.is_multiple_of(page_bytes());
        if enters_page && !is_private && !os::is_readable(address) {
            return None;
        }
        // SAFETY: the byte is in a frame or on a readable page. Other work-items may be writing it.
        match unsafe { ptr::with_exposed_provenance::<u8>(address).read_volatile() } {
            0 => break,
            byte => text.push(byte),
        }
    }
    Some(text)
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
        let before_end = |bytes, most| read(end as u64 - bytes, &Frame::default(), most);
        assert_eq!(before_end(4, 9).unwrap(), b"a");
        assert_eq!(before_end(2, 2).unwrap(), b"bc");
        assert_eq!([before_end(2, 3), before_end(0, 1)], [None, None]);
    }

    #[test]
    fn a_private_string_stays_in_its_frame() {
        let frame = Frame { start: b"abcd....e\0fg....".as_ptr() as u64, stride: 8, bytes: 8 };
        assert_eq!(read(FRAME_ORIGIN + 1, &frame, 9).unwrap(), b"bcde");
        assert_eq!(read(FRAME_ORIGIN + 6, &frame, 9), None);
    }
}
