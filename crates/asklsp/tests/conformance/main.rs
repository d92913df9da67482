//! Puts each built-in server through the same steps, on a small program in its language.
//!
//! A server's `tested` field must name exactly the steps that it passes, and the table in
//! `docs/languages.md` is made from that. In a step that it does not pass, asklsp must say that it
//! is not sure: a wrong answer that is `complete` always fails the test.

#[cfg(unix)]
mod fixture;
#[cfg(unix)]
mod steps;
#[cfg(unix)]
mod suite;

fn main() {
    #[cfg(unix)]
    suite::run();
}
