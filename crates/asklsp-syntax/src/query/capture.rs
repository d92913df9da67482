//! The names that a query file may capture. `queries/README.md` says what each means.

use std::ops::BitOrAssign;

use asklsp_text::Kind;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Capture {
    Role(Role),
    Declares(Kind),
    Name,
    Title,
    Body,
    BodyStart,
    Base,
    Owner,
    Original,
    Local,
    Aliased,
}

/// A fact about a node that holds whichever pattern found it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    Word,
    Inner,
    Member,
    Qualifier,
    Callable,
    Wrapper,
    Decorator,
    Scope,
    Comment,
    Prose,
    Quoted,
    Format,
    Code,
    FirstWordIsCode,
    Import,
    DefaultImport,
    DefaultExport,
    Call,
    Head,
    Write,
    Initialiser,
    Closure,
    Shorthand,
    Package,
    Derive,
    AnonymousBase,
    Misread,
    MacroArguments,
    MacroInput,
    MacroItems,
    Constant,
    ConstantInCapitals,
    Constructor,
    Property,
    Static,
    Returned,
    Assigned,
    Forward,
    Inline,
    Container,
    Loose,
    Component,
    Values,
    Test,
    Inferred,
    Typed,
}

impl Capture {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "name" => Capture::Name,
            "title" => Capture::Title,
            "body" => Capture::Body,
            "body.rest" => Capture::BodyStart,
            "base" => Capture::Base,
            "owner" => Capture::Owner,
            "aliased" => Capture::Aliased,
            "alias.original" => Capture::Original,
            "alias.local" => Capture::Local,
            _ => match Role::named(name) {
                Some(role) => Capture::Role(role),
                None => Capture::Declares(name.parse().ok()?),
            },
        })
    }
}

impl Role {
    fn named(name: &str) -> Option<Self> {
        Some(match name {
            "word" => Role::Word,
            "inner" => Role::Inner,
            "member" => Role::Member,
            "qualifier" => Role::Qualifier,
            "callable" => Role::Callable,
            "wrapper" => Role::Wrapper,
            "decorator" => Role::Decorator,
            "scope" => Role::Scope,
            "comment" => Role::Comment,
            "prose" => Role::Prose,
            "prose.quoted" => Role::Quoted,
            "prose.format" => Role::Format,
            "code" => Role::Code,
            "code.first-word" => Role::FirstWordIsCode,
            "import" => Role::Import,
            "default.import" => Role::DefaultImport,
            "default.export" => Role::DefaultExport,
            "call" => Role::Call,
            "head" => Role::Head,
            "write" => Role::Write,
            "initialiser" => Role::Initialiser,
            "closure" => Role::Closure,
            "shorthand" => Role::Shorthand,
            "package" => Role::Package,
            "component" => Role::Component,
            "values" => Role::Values,
            "anonymous.base" => Role::AnonymousBase,
            "derive" => Role::Derive,
            "misread" => Role::Misread,
            "macro.input" => Role::MacroInput,
            "macro.arguments" => Role::MacroArguments,
            "macro.items" => Role::MacroItems,
            "is.assigned" => Role::Assigned,
            "is.forward" => Role::Forward,
            "is.inline" => Role::Inline,
            "is.container" => Role::Container,
            "is.loose" => Role::Loose,
            "is.constant" => Role::Constant,
            "is.constant-in-capitals" => Role::ConstantInCapitals,
            "is.constructor" => Role::Constructor,
            "is.property" => Role::Property,
            "is.returned" => Role::Returned,
            "is.static" => Role::Static,
            "is.test" => Role::Test,
            "is.inferred" => Role::Inferred,
            "is.typed" => Role::Typed,
            _ => return None,
        })
    }
}

/// A set of roles.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Roles(u64);

impl Roles {
    pub fn has(self, role: Role) -> bool {
        self.0 & Roles::from(role).0 != 0
    }
}

impl From<Role> for Roles {
    fn from(role: Role) -> Self {
        Roles(1 << role as u32)
    }
}

impl BitOrAssign for Roles {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}
