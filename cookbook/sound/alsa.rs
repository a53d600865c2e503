//! Keeps ALSA's own complaints off stderr.

use std::ffi::{c_char, c_int, c_void};

/// File, line, function, error number, format and its `va_list`.
type Handler =
    Option<extern "C" fn(*const c_char, c_int, *const c_char, c_int, *const c_char, *mut c_void)>;

// SAFETY: it is declared so in `alsa/error.h`, and only swaps a thread-local pointer. cpal
// links the library.
unsafe extern "C" {
    safe fn snd_lib_error_set_local(handler: Handler) -> Handler;
}

/// While it lives, ALSA does not print this thread's failures to stderr.
pub(super) struct Quiet(Handler);

impl Quiet {
    pub fn new() -> Self {
        extern "C" fn ignore(
            _: *const c_char,
            _: c_int,
            _: *const c_char,
            _: c_int,
            _: *const c_char,
            _: *mut c_void,
        ) {
        }
        Self(snd_lib_error_set_local(Some(ignore)))
    }
}

impl Drop for Quiet {
    fn drop(&mut self) {
        snd_lib_error_set_local(self.0);
    }
}
