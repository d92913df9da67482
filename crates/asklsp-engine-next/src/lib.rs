//! The engine in layers. It takes the place of `asklsp-engine` once it has them all.

#![allow(dead_code, unused_imports, reason = "the later layers use them")]

mod api;

mod storage;

mod language;

mod config;

mod files;

mod history;

mod servers;

mod analysis;

mod operations;

mod render;
