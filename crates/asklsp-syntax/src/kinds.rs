//! What sort of symbol a declaration makes where it stands.

use asklsp_text::Kind;

use crate::{
    Form, Symbol,
    query::{Role, Roles},
};

/// The kind that a declaration has where it stands, or none if it is not to be listed there.
pub(crate) fn refine_kind(
    kind: Kind,
    name: &str,
    roles: Roles,
    parent: Option<&Symbol>,
    owner: Option<&str>,
) -> Option<Kind> {
    let type_name = enclosing_type(parent, owner);
    match kind {
        Kind::Function | Kind::Method => Some(function_kind(kind, name, roles, type_name)),
        Kind::Variable => Some(variable_kind(name, roles, type_name)),
        Kind::Field => field_kind(roles, parent, type_name),
        _ => Some(kind),
    }
}

/// The last name of the type that a symbol with this parent and owner is a member of.
fn enclosing_type<'a>(parent: Option<&'a Symbol>, owner: Option<&'a str>) -> Option<&'a str> {
    if let Some(owner) = owner {
        return owner.rsplit('.').next();
    }
    let parent = parent?;
    let is_type = parent.kind.is_type() || parent.kind == Kind::Impl;
    is_type.then_some(&parent.name)
}

fn function_kind(kind: Kind, name: &str, roles: Roles, type_name: Option<&str>) -> Kind {
    if roles.has(Role::Property) {
        return Kind::Property;
    }
    if kind == Kind::Method || type_name.is_none() {
        return kind;
    }
    let is_constructor = roles.has(Role::Constructor) && type_name == Some(name);
    if is_constructor { Kind::Constructor } else { Kind::Method }
}

fn variable_kind(name: &str, roles: Roles, type_name: Option<&str>) -> Kind {
    let is_named_as_constant = roles.has(Role::ConstantInCapitals) && is_in_capitals(name);
    if roles.has(Role::Constant) || is_named_as_constant {
        Kind::Constant
    } else if type_name.is_some() {
        Kind::Field
    } else {
        Kind::Variable
    }
}

fn field_kind(roles: Roles, parent: Option<&Symbol>, type_name: Option<&str>) -> Option<Kind> {
    if roles.has(Role::Container) {
        return Some(Kind::Field);
    }
    let in_member = parent.is_some_and(|parent| matches!(parent.kind, Kind::Field | Kind::Variant));
    // The fields of a type without a name are not listed.
    if type_name.is_none() && !in_member {
        return None;
    }
    Some(if roles.has(Role::Constant) { Kind::Constant } else { Kind::Field })
}

fn is_in_capitals(name: &str) -> bool {
    name.contains(char::is_uppercase) && !name.contains(char::is_lowercase)
}

pub(crate) fn is_value(kind: Kind) -> bool {
    matches!(kind, Kind::Variable | Kind::Constant | Kind::Field)
}

pub(crate) fn form(roles: Roles) -> Form {
    if roles.has(Role::Assigned) {
        Form::Assigned
    } else if roles.has(Role::Forward) {
        Form::Forward
    } else if roles.has(Role::Inline) {
        Form::Inline
    } else {
        Form::Declared
    }
}
