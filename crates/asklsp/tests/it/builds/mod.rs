//! Projects as their builds lay them out, and toolchains as people install them.

mod cargo;
mod components;
mod doubts;
mod go;
mod java;
mod shims;
mod typescript;
