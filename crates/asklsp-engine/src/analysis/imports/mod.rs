//! Which files import which.
