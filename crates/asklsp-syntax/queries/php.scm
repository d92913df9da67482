; Names
(name) @word
[(member_access_expression name: (_) @member) (nullsafe_member_access_expression name: (_) @member)]
(scoped_property_access_expression name: (_) @member)
(namespace_name (name)+ @qualifier)
(array_element_initializer . [(string . (string_content) @inner @word .) (encapsed_string . (string_content) @inner @word .)])
[(qualified_name (name) @inner) (namespace_name (name) @inner .) (variable_name (name) @inner)]
[(base_clause (_)* @inner) (class_interface_clause (_)* @inner) (list_literal (_)* @inner)]
[(property_element name: (_) @inner) (const_element . (name) @inner)]

; Declarations
(namespace_definition name: (_) @name body: (_)? @body) @module
(class_declaration
  name: (_) @name
  (base_clause)? @base
  (class_interface_clause)? @base
  body: (declaration_list (use_declaration [(name) (qualified_name)]+ @base)*) @body) @class
(interface_declaration name: (_) @name (base_clause)? @base body: (_) @body) @interface
(trait_declaration name: (_) @name body: (_) @body) @trait
(enum_declaration name: (_) @name (class_interface_clause)? @base body: (_) @body) @enum
(enum_case name: (_) @name value: (_)? @body) @variant
(function_definition name: (_) @name body: (_) @body) @function
((method_declaration name: (_) @name body: (_)? @body) @constructor (#eq? @name "__construct"))
(method_declaration name: (_) @name body: (_)? @body) @method
(property_declaration (property_element default_value: (_)? @body)+ @name) @field
(property_promotion_parameter name: (_) @name) @field
(const_declaration (const_element)+ @name) @constant
((function_call_expression
  function: (name) @_callee
  arguments: (arguments . (argument (_ . (string_content) @name @word .)))) @constant
  (#eq? @_callee "define"))
(array_element_initializer
  . [(string) (encapsed_string)] @name
  [(anonymous_function body: (_) @body) (arrow_function body: (_) @body)]) @function @is.inline
(assignment_expression
  left: (variable_name) @name
  right: [(anonymous_function body: (_) @body) (arrow_function body: (_) @body)]) @function

(attribute_list) @decorator
[(anonymous_function) (arrow_function) (anonymous_class)] @scope
(anonymous_class [(base_clause) (class_interface_clause)]+ @anonymous.base)

[(function_definition !return_type) (method_declaration !return_type)
 (property_declaration !type) (const_declaration !type)] @is.inferred
((method_declaration name: (_) @_name) @is.test (#match? @_name "^test[_A-Z0-9]"))
((method_declaration attributes: (_) @_attributes) @is.test (#match? @_attributes "\\bTest\\b"))

; Prose
(comment) @comment
[(text) (string_content) (nowdoc_string) (escape_sequence)] @prose

; Imports
(namespace_definition name: (_) @package !body)
(namespace_use_declaration) @import
[(require_expression) (require_once_expression) (include_expression) (include_once_expression)] @import
(expression_statement) @wrapper
(namespace_use_clause . (_) @alias.original alias: (_) @alias.local)

; Calls and writes
[(function_call_expression function: (_) @call) (scoped_call_expression name: (_) @call)]
[(member_call_expression name: (_) @call) (nullsafe_member_call_expression name: (_) @call)]
[(object_creation_expression . (_) @call) (attribute . (_) @call)]
[(assignment_expression left: (_) @write) (augmented_assignment_expression left: (_) @write)]
(update_expression argument: (_) @write)
[(anonymous_function) (arrow_function)] @closure
