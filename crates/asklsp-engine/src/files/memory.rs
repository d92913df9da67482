//! Gives memory back to the system.

/// Gives the system the pages that this process has freed. glibc would keep those of a parse, which
/// can double our size.
#[allow(unsafe_code, reason = "malloc_trim has no preconditions")]
pub fn release_free_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::malloc_trim(0);
    }
}
