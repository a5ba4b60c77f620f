//! The C library's formatting of numbers, and its standard output.

use std::ffi::{CString, c_char, c_int, c_void};
use std::ptr;

/// Room for a `fenv_t`.
type FloatModes = [u64; 8];

/// `FE_DFL_ENV`
const DEFAULT_MODES: *const FloatModes = ptr::without_provenance(usize::MAX);

unsafe extern "C" {
    static stdout: *mut libc::FILE;
    fn fegetenv(modes: *mut FloatModes) -> c_int;
    fn fesetenv(modes: *const FloatModes) -> c_int;
}

/// Writes through the C library's stream, which keeps the text in order with the host's own.
pub fn write_out(text: &[u8]) {
    // SAFETY: `stdout` is the C library's stream, which locks itself.
    unsafe {
        libc::fwrite(text.as_ptr().cast(), 1, text.len(), stdout);
        libc::fflush(stdout);
    }
}

/// The argument of one conversion of C's `printf`.
#[derive(Clone, Copy)]
pub enum Number {
    Signed(i64),
    Unsigned(u64),
    Float(f64),
    Character(c_int),
    Address(usize),
}

impl Number {
    /// The length modifier, and the letters of the conversions that take it.
    fn conversions(self) -> (&'static [u8], &'static [u8]) {
        match self {
            Self::Signed(_) => (b"l", b"di"),
            Self::Unsigned(_) => (b"l", b"ouxX"),
            Self::Float(_) => (b"", b"aAeEfFgG"),
            Self::Character(_) => (b"", b"c"),
            Self::Address(_) => (b"", b"p"),
        }
    }
}

/// The C library formats numbers by the thread's locale and rounding mode, which are the host's to choose. While
/// this lives, the decimal point is a point, and numbers round to nearest.
pub struct NumberFormatter {
    locale: libc::locale_t,
    previous_locale: libc::locale_t,
    previous_modes: FloatModes,
}

impl NumberFormatter {
    pub fn enter() -> Option<Self> {
        // SAFETY: the name is a C string, `uselocale` gets a valid locale, and the modes have room.
        unsafe {
            let locale = libc::newlocale(libc::LC_ALL_MASK, c"C".as_ptr(), ptr::null_mut());
            (!locale.is_null()).then(|| {
                let mut previous_modes = FloatModes::default();
                fegetenv(&mut previous_modes);
                fesetenv(DEFAULT_MODES);
                Self { locale, previous_locale: libc::uselocale(locale), previous_modes }
            })
        }
    }

    /// Appends one conversion, whose `layout` is its flags, width and precision. `None` if `letter` does not suit
    /// the number, or if the text would grow beyond `most` bytes.
    pub fn append(
        &self,
        text: &mut Vec<u8>,
        most: usize,
        layout: &[u8],
        letter: u8,
        number: Number,
    ) -> Option<()> {
        let (length, letters) = number.conversions();
        if !letters.contains(&letter) || !layout.iter().all(|byte| b"-+ #.0123456789".contains(byte)) {
            return None;
        }
        let format = CString::new([b"%", layout, length, &[letter]].concat()).ok()?;
        let write = |target: *mut c_char, room: usize| {
            let format = format.as_ptr();
            // SAFETY: the format has one conversion, the argument has its type, and `room` bytes are free.
            let written = unsafe {
                match number {
                    Number::Signed(value) => libc::snprintf(target, room, format, value),
                    Number::Unsigned(value) => libc::snprintf(target, room, format, value),
                    Number::Float(value) => libc::snprintf(target, room, format, value),
                    Number::Character(value) => libc::snprintf(target, room, format, value),
                    Number::Address(value) => libc::snprintf(target, room, format, value as *const c_void),
                }
            };
            usize::try_from(written).ok()
        };
        let (start, size) = (text.len(), write(ptr::null_mut(), 0)?);
        text.resize(Some(start + size).filter(|&end| end <= most)? + 1, 0);
        write(text[start..].as_mut_ptr().cast(), size + 1)?;
        text.pop().map(drop)
    }
}

impl Drop for NumberFormatter {
    fn drop(&mut self) {
        // SAFETY: the modes and both locales are valid, and the plain one is out of use when it is freed.
        unsafe {
            fesetenv(&self.previous_modes);
            libc::uselocale(self.previous_locale);
            libc::freelocale(self.locale);
        }
    }
}
