//! Agent hosts: what `init` and `doctor` do for them, and what their models then see.

mod init;
mod real;
