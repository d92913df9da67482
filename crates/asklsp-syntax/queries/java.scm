; Names
[(identifier) (type_identifier)] @word
(field_access field: (_) @member)
[(scoped_type_identifier (_) @inner .) (scoped_identifier name: (_) @inner) (generic_type . (_) @inner)]
[(superclass (_) @inner) (super_interfaces (_) @inner) (extends_interfaces (_) @inner)]
[(type_list (_)* @inner) (variable_declarator name: (_) @inner)]

; Declarations
(class_declaration name: (_) @name superclass: (_)? @base interfaces: (_)? @base body: (_) @body) @class
(record_declaration name: (_) @name interfaces: (_)? @base body: (_) @body) @class
(interface_declaration name: (_) @name (extends_interfaces)? @base body: (_) @body) @interface
(annotation_type_declaration name: (_) @name body: (_) @body) @interface
(enum_declaration name: (_) @name interfaces: (_)? @base body: (_) @body) @enum
(enum_constant name: (_) @name body: (_)? @body) @variant
[(method_declaration name: (_) @name body: (_)? @body)
 (annotation_type_element_declaration name: (_) @name)] @method
[(constructor_declaration name: (_) @name body: (_) @body)
 (compact_constructor_declaration name: (_) @name body: (_) @body)] @constructor
(field_declaration declarator: (variable_declarator value: (_)? @body)+ @name) @field
(constant_declaration declarator: (variable_declarator value: (_)? @body)+ @name) @constant

[(annotation) (marker_annotation)] @decorator
[(block) (lambda_expression)] @scope
(object_creation_expression (class_body (method_declaration)* @is.inline) @scope)
(object_creation_expression type: (_) @anonymous.base (class_body))
(record_declaration parameters: (formal_parameters (formal_parameter name: (_) @component)+))

(field_declaration (modifiers "static" "final")) @is.constant
((method_declaration (modifiers (_ name: (_) @_name))) @is.test
  (#match? @_name "\\b(Test|ParameterizedTest|RepeatedTest|TestFactory)$"))

; Prose
[(line_comment) (block_comment)] @comment
[(string_fragment) (multiline_string_fragment) (escape_sequence)] @prose
(character_literal) @prose.quoted

; Imports
(package_declaration [(identifier) (scoped_identifier)] @package)
(import_declaration) @import

; Calls and writes
[(method_invocation name: (_) @call) (object_creation_expression type: (_) @call)]
(explicit_constructor_invocation constructor: (_) @word @call)
[(annotation name: (_) @call) (marker_annotation name: (_) @call)]
[(assignment_expression left: (_) @write) (update_expression (_) @write)]
(lambda_expression) @closure
