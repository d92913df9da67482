//! Getting servers, seeing that they work, and tidying up after them.

pub mod cache;
mod doctor;
mod install;
mod languages;

pub(crate) use self::install::installed_folder;
pub use self::{doctor::Finding, languages::languages_table};
