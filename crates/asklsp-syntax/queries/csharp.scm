; Names
(identifier) @word
[(operator_declaration "operator" @word) (conversion_operator_declaration "operator" @word) (indexer_declaration "this" @word)]
[(member_access_expression name: (_) @member) (member_binding_expression name: (_) @member)]
(conditional_access_expression (_) @member .)
(qualified_name qualifier: (_) @qualifier name: (_) @inner)
[(generic_name . (_) @inner) (alias_qualified_name name: (_) @inner)]
[(base_list (_)* @inner) (primary_constructor_base_type type: (_) @inner)]
[(variable_declaration (variable_declarator)* @inner) (variable_declarator name: (_) @inner)]

; Declarations
(namespace_declaration name: (_) @name body: (_) @body) @module
(file_scoped_namespace_declaration name: (_) @name ";" @body.rest) @module
[(class_declaration name: (_) @name (base_list)? @base body: (_)? @body)
 (record_declaration name: (_) @name (base_list)? @base body: (_)? @body)] @class
(struct_declaration name: (_) @name (base_list)? @base body: (_)? @body) @struct
(interface_declaration name: (_) @name (base_list)? @base body: (_)? @body) @interface
(enum_declaration name: (_) @name body: (_)? @body) @enum
(enum_member_declaration name: (_) @name value: (_)? @body) @variant
(delegate_declaration name: (_) @name) @type
[(method_declaration name: (_) @name body: (_)? @body)
 (destructor_declaration name: (_) @name body: (_)? @body)
 (operator_declaration "operator" @name body: (_)? @body)
 (conversion_operator_declaration "operator" @name body: (_)? @body)] @method
(constructor_declaration name: (_) @name body: (_)? @body) @constructor
(local_function_statement name: (_) @name body: (_)? @body) @function
[(property_declaration name: (_) @name [(accessor_list) (arrow_expression_clause)] @body)
 (indexer_declaration "this" @name [(accessor_list) (arrow_expression_clause)] @body)
 (event_declaration name: (_) @name accessors: (_)? @body)] @property
[(field_declaration (variable_declaration (variable_declarator "=" . (_) @body)?) @name)
 (event_field_declaration (variable_declaration) @name)] @field

(record_declaration (parameter_list (parameter name: (_) @component)+))
; A branch that is left unread matters if it has a type and a name.
((preproc_else) @misread (#match? @misread "\\n[^#]*\\w[>?\\]]?[ \\t]+\\w"))
(attribute_list) @decorator
[(block) (lambda_expression)] @scope

((field_declaration (modifier) @_modifier) @is.constant (#eq? @_modifier "const"))
((method_declaration (attribute_list (attribute name: (_) @_name))) @is.test
  (#match? @_name "\\b(Fact|Theory|Test|TestCase|TestMethod)$"))

; Prose
[(comment) (documentation_comment)] @comment
[(string_literal_content) (string_content) (raw_string_content) (character_literal_content)
 (escape_sequence) (interpolation_format_clause)] @prose
[(preproc_region content: (_) @prose) (preproc_endregion content: (_) @prose)]

; Imports
(using_directive) @import
(using_directive name: (_) @alias.local (_) @alias.original)

; Calls and writes
[(invocation_expression function: (_) @call) (object_creation_expression type: (_) @call)]
(attribute name: (_) @call)
(constructor_initializer ["this" "base"] @word @call)
(assignment_expression left: (_) @write)
[(postfix_unary_expression (_) @write ["++" "--"]) (prefix_unary_expression ["++" "--"] (_) @write)]
[(lambda_expression) (anonymous_method_expression)] @closure
