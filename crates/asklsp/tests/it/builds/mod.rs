//! Projects as their builds lay them out, and toolchains as people install them.

mod cargo;
mod go;
mod java;
mod shims;
