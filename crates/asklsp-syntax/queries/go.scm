; Names
[(identifier) (type_identifier) (field_identifier)] @word
[(selector_expression field: (_) @member) (qualified_type name: (_) @member)]
[(generic_type type: (_) @inner) (pointer_type (_) @inner) (parenthesized_type (_) @inner)]
[(expression_list (_)* @inner) (type_elem . (_) @inner .)]

; Declarations
(function_declaration name: (_) @name body: (_)? @body) @function
(method_declaration
  receiver: (parameter_list (parameter_declaration type: (_) @owner))
  name: (_) @name
  body: (_)? @body) @method
(type_spec
  name: (_) @name
  type: (struct_type (field_declaration_list (field_declaration !name type: (_) @base)*) @body)) @struct
(type_spec name: (_) @name type: (interface_type "{" @body.rest (type_elem)* @base)) @interface
[(type_spec name: (_) @name type: (_) @body) (type_alias name: (_) @name type: (_) @body @aliased)] @type
(field_declaration name: (_)+ @name type: (struct_type)? @body) @field
(method_elem name: (_) @name) @method
(keyed_element . (literal_element (identifier) @name) (literal_element (func_literal body: (_) @body))) @function @is.assigned
(const_spec name: (_)+ @name value: (_)? @body) @constant
(var_spec name: (_)+ @name value: (_)? @body) @variable

; What is left of a declaration that is still being typed
("func" . (identifier) @name @function (#child-of? @name "ERROR"))

; A parenthesised group is no part of its members.
([(type_declaration) (const_declaration) (var_declaration)] @wrapper (#not-match? @wrapper "^\\w+\\s*\\("))
[(block) (parameter_list) (type_parameter_list) (type_assertion_expression)] @scope

(expression_list) @values
[(const_spec !type) (var_spec !type)] @is.inferred
((function_declaration name: (_) @_name) @is.test (#match? @_name "^(Test|Benchmark|Fuzz|Example)($|[_A-Z0-9])"))

; Prose
(comment) @comment
[(interpreted_string_literal) (raw_string_literal) (rune_literal)] @prose.quoted

; Imports
(package_clause (_) @package)
(import_declaration) @import

; Calls and writes. The grammar cannot tell `f[T](x)` from indexing or from a conversion.
(call_expression function: [(index_expression operand: (_) @call) (_) @call])
(type_conversion_expression type: (generic_type) @call)
[(assignment_statement left: (_) @write) (inc_statement (_) @write) (dec_statement (_) @write)]
(keyed_element key: (literal_element (identifier) @initialiser))
[(range_clause left: (_) @write "=") (receive_statement left: (_) @write "=")]
(func_literal) @closure
