; What C++ adds to c-family.scm.

; Names
[(namespace_identifier) (operator_name) (destructor_name)] @word
(operator_cast "operator" @word @inner) @callable
(qualified_identifier scope: (_)? @qualifier name: (_) @inner)
(nested_namespace_specifier (namespace_identifier) @qualifier (_) @inner)
[(template_type name: (_) @inner) (template_function name: (_) @inner) (template_method name: (_) @inner)]
[(reference_declarator (_) @inner) (dependent_name (_) @inner) (structured_binding_declarator (_)* @inner)]
(base_class_clause (_)* @inner)
(function_declarator
  declarator: [(qualified_identifier) (operator_name) (destructor_name) (template_function) (template_method)] @callable)

; Declarations
(class_specifier name: (_) @name (base_class_clause)? @base body: (_) @body) @class
(struct_specifier name: (_) @name (base_class_clause)? @base body: (_) @body) @struct
(namespace_definition name: (_) @name body: (_) @body) @module
(alias_declaration name: (_) @name type: (_) @body) @type
(concept_definition name: (_) @name) @trait
((function_definition
  !type
  declarator: (function_declarator
    declarator: (identifier) @_macro
    parameters: (parameter_list (parameter_declaration type: (_) @title) .))
  body: (_) @body) @function @is.test
  (#any-of? @_macro "TEST" "TEST_F" "TEST_P" "TYPED_TEST" "BOOST_AUTO_TEST_CASE"))

[(template_declaration) (linkage_specification)] @wrapper
[(lambda_expression) (for_range_loop)] @scope
(friend_declaration (declaration) @scope)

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
