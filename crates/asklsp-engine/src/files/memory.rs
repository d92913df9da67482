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

/// Has each large block given back as soon as it is freed, in the whole process. By itself, glibc
/// stops doing so after the first one, which adds a fifth to the peak of a large answer.
#[allow(unsafe_code, reason = "mallopt has no preconditions")]
pub fn release_large_blocks_when_freed() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        const LARGE_BYTES: libc::c_int = 4 << 20;
        libc::mallopt(libc::M_MMAP_THRESHOLD, LARGE_BYTES);
        // Each thread's heap keeps this much. At the default it would shrink too often.
        libc::mallopt(libc::M_TRIM_THRESHOLD, LARGE_BYTES / 8);
    }
}
