//! Imports.

use crate::language::imports::ImportRules;

pub(super) struct Rules;

impl ImportRules for Rules {}
