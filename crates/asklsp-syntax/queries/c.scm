; What C adds to c-family.scm.

(struct_specifier name: (_) @name body: (_) @body) @struct
; A macro that starts a function, such as `TEST(opens) {`
((function_definition
  type: (type_identifier) @_macro
  declarator: (parenthesized_declarator . (identifier) @title)
  body: (_) @body) @function
  (#match? @_macro "^[A-Z][A-Z0-9_]+$"))
