//! The C library formats numbers by the thread's locale and rounding mode, which are the host's to choose.

use std::ffi::c_int;
use std::ptr;

/// Room for a `fenv_t`.
type FloatModes = [u64; 8];

/// `FE_DFL_ENV`
const DEFAULT_MODES: *const FloatModes = ptr::without_provenance(usize::MAX);

unsafe extern "C" {
    fn fegetenv(modes: *mut FloatModes) -> c_int;
    fn fesetenv(modes: *const FloatModes) -> c_int;
}

/// While this lives, the decimal point is a point, and numbers round to nearest.
pub struct PlainEnvironment {
    locale: libc::locale_t,
    previous_locale: libc::locale_t,
    previous_modes: FloatModes,
}

impl PlainEnvironment {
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
}

impl Drop for PlainEnvironment {
    fn drop(&mut self) {
        // SAFETY: the modes and both locales are valid, and the plain one is out of use when it is freed.
        unsafe {
            fesetenv(&self.previous_modes);
            libc::uselocale(self.previous_locale);
            libc::freelocale(self.locale);
        }
    }
}
