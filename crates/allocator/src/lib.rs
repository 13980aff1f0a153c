//! The memory allocator and its settings.

use std::ffi::c_long;

use libmimalloc_sys::{mi_option_set_default, mi_option_t};
pub use mimalloc::MiMalloc as Allocator;

/// `mi_option_purge_delay` in `mimalloc.h`, which the bindings omit.
const PURGE_DELAY_OPTION: mi_option_t = 15;
const PURGE_DELAY_MILLISECONDS: c_long = 10;

/// Returns freed memory to the system sooner. With mimalloc's default of one second, a series of
/// large requests holds three times the memory that any of them uses. Call it before any thread starts.
pub fn shorten_purge_delay() {
    // SAFETY: It takes no pointers and checks the option's range. It only stores one integer in a
    // static table, which no other thread can be reading yet.
    unsafe { mi_option_set_default(PURGE_DELAY_OPTION, PURGE_DELAY_MILLISECONDS) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_option_index_is_that_of_the_purge_delay() {
        // SAFETY: It takes no pointers, and this is the crate's only test.
        let get_delay = || unsafe { libmimalloc_sys::mi_option_get(PURGE_DELAY_OPTION) };
        assert_eq!(get_delay(), 1000);
        shorten_purge_delay();
        assert_eq!(get_delay(), PURGE_DELAY_MILLISECONDS);
    }
}
