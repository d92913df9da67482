; What C++ adds to c-family.scm.

; Names
[(namespace_identifier) (operator_name) (destructor_name)] @word
(operator_cast "operator" @word @inner) @callable
(qualified_identifier scope: (_)? @qualifier name: (_) @inner)
(nested_namespace_specifier (namespace_identifier) @qualifier (_) @inner)
[(template_type name: (_) @inner) (template_function name: (_) @inner) (template_method name: (_) @inner)]
[(reference_declarator (_) @inner) (dependent_name (_) @inner) (structured_binding_declarator (_)* @inner)]
(base_class_clause (_)* @inner)
[(class_specifier name: (_) @member) (type_descriptor type: (_) @member) (dependent_type (_) @member)]
(function_declarator
  declarator: [(qualified_identifier) (operator_name) (destructor_name) (template_function) (template_method)] @callable)

; Declarations
(class_specifier name: (_) @name (base_class_clause)? @base body: (_) @body) @class
(struct_specifier name: (_) @name (base_class_clause)? @base body: (_) @body) @struct
[(class_specifier !name (base_class_clause) @anonymous.base)
 (struct_specifier !name (base_class_clause) @anonymous.base)]
((class_specifier name: (_) @name !body) @class @is.forward . ";")
; `Box::~Box() = default;` is the definition of a prototype in the class.
(function_definition
  declarator: (function_declarator declarator: (qualified_identifier)) @name
  (default_method_clause) @body) @function
(namespace_definition name: (_) @name body: (_) @body) @module
(alias_declaration name: (_) @name type: (_) @body @aliased) @type
(concept_definition name: (_) @name) @trait
; A macro that starts a function, such as `TEST(Box, Opens) {`
((function_definition
  !type
  declarator: (function_declarator
    declarator: (identifier) @_macro
    parameters: [(parameter_list . (parameter_declaration type: (_) @title !declarator) .)
                 (parameter_list . (parameter_declaration type: (_) @owner !declarator) (parameter_declaration type: (_) @title !declarator) .)])
  body: (_) @body) @function
  (#match? @_macro "^[A-Z][A-Z0-9_]{3,}$"))

[(template_declaration) (linkage_specification)] @wrapper
[(lambda_expression) (for_range_loop)] @scope
(friend_declaration (declaration) @scope)
((function_definition !type declarator: (function_declarator declarator: (identifier) @_macro)) @is.test
  (#match? @_macro "^([A-Z_]+_)?TEST(_[A-Z_]+)?$"))

[(function_definition !type) (declaration !type)] @is.constructor
[(function_definition type: (placeholder_type_specifier))
 (declaration type: (placeholder_type_specifier))] @is.inferred
(function_definition declarator: (function_declarator (trailing_return_type))) @is.typed
(declaration declarator: (function_declarator (trailing_return_type))) @is.typed

; Prose
(raw_string_content) @prose

; Imports
[(using_declaration) (namespace_alias_definition)] @import
(namespace_alias_definition name: (_) @alias.local (_) @alias.original)

; Calls
(new_expression type: (_) @call)
(compound_literal_expression . type: [(type_identifier) (qualified_identifier) (template_type)] @call)

; Writes and closures
(field_initializer (field_identifier) @initialiser)
(lambda_expression) @closure
