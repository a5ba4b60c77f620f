//! Panics, which must end neither the host nor the compiler.

use std::panic::{AssertUnwindSafe, catch_unwind};

/// Gives the text of a panic in place of the result.
#[inline]
pub fn catch<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        let formatted = payload.downcast_ref::<String>().map(String::as_str);
        formatted.or(payload.downcast_ref().copied()).unwrap_or("a panic").to_owned()
    })
}

#[cfg(test)]
mod tests {
    use super::catch;

    #[test]
    fn literal_and_formatted_texts_come_back() {
        let number = std::hint::black_box(7);
        assert_eq!(catch::<()>(|| panic!("plain")), Err("plain".into()));
        assert_eq!(catch::<()>(|| panic!("number {number}")), Err("number 7".into()));
    }
}
