//! The user's folders, and what asklsp keeps in them: the trust list, the audit log and the cache.

pub mod audit;
pub mod cache;
pub(crate) mod checkout;
pub(crate) mod disk;
mod folders;
pub mod home;
pub(crate) mod patterns;
pub(crate) mod records;
pub(crate) mod trust;

pub(crate) use self::folders::WorkspaceFolders;
