use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

macro_rules! kinds {
    ($($variant:ident $name:literal,)*) => {
        /// What sort of thing a symbol is.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub enum Kind {
            $(#[doc = concat!("Written `", $name, "`.")] #[serde(rename = $name)] $variant,)*
        }

        impl Kind {
            /// Every kind.
            pub const ALL: &[Kind] = &[$(Kind::$variant,)*];

            /// The name used in answers, filters and query files.
            pub fn name(self) -> &'static str {
                match self { $(Kind::$variant => $name,)* }
            }
        }
    };
}

kinds! {
    Class "class",
    Struct "struct",
    Interface "interface",
    Trait "trait",
    Enum "enum",
    Type "type",
    Function "function",
    Method "method",
    Constructor "constructor",
    Macro "macro",
    Module "module",
    Constant "constant",
    Variable "variable",
    Property "property",
    Field "field",
    Variant "variant",
    Impl "impl",
}

impl Kind {
    /// Whether it has a body that runs, and so callers and callees.
    pub fn is_callable(self) -> bool {
        matches!(
            self,
            Kind::Function | Kind::Method | Kind::Constructor | Kind::Macro | Kind::Property
        )
    }

    /// Whether it names a type.
    pub fn is_type(self) -> bool {
        matches!(
            self,
            Kind::Class | Kind::Struct | Kind::Interface | Kind::Trait | Kind::Enum | Kind::Type
        )
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Kind {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        if let Some(kind) = Kind::ALL.iter().find(|kind| kind.name().eq_ignore_ascii_case(name)) {
            return Ok(*kind);
        }

        let names: Vec<_> = Kind::ALL.iter().map(|kind| kind.name()).collect();
        Err(format!("`{name}` is not a kind; use one of {}", names.join(", ")))
    }
}
