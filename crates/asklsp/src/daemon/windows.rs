//! What starting a daemon takes on Windows.

use std::{io, os::windows::io::AsRawHandle};

use tokio::process::Command;
use windows_sys::Win32::{
    Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation},
    System::Threading::{CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW},
};

/// Keeps the daemon from this process's console and streams.
pub(super) fn detach(daemon: &mut Command) {
    // It gets a hidden console, which its servers share. With none, each would open a window.
    daemon.creation_flags(CREATE_NO_WINDOW | CREATE_NEW_PROCESS_GROUP);

    // A child gets every handle that can be inherited, whatever its own streams are. Whoever
    // reads our output to its end would then wait for the daemon to stop.
    let streams =
        [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()];
    for stream in streams {
        // It fails only for a stream that is not open.
        #[allow(unsafe_code, reason = "it changes a flag of a handle, and touches no memory")]
        unsafe {
            SetHandleInformation(stream, HANDLE_FLAG_INHERIT, 0);
        }
    }
}
