//! `move`, judged by the compiler.
