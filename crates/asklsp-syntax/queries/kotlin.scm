; Names
(identifier) @word
(secondary_constructor "constructor" @word)
(navigation_expression (identifier) @member .)
[(user_type (identifier) @inner .) (qualified_identifier (identifier) @inner .)]
((identifier) @inner . (type_arguments))
[(delegation_specifiers (_)* @inner) (delegation_specifier (_) @inner .)]
[(constructor_invocation . (_) @inner) (explicit_delegation . (_) @inner) (nullable_type (_) @inner .)]
[(variable_declaration (identifier) @inner) (multi_variable_declaration (_)* @inner)]

; Declarations
(class_declaration "interface" name: (_) @name (delegation_specifiers)? @base (class_body)? @body) @interface
(class_declaration name: (_) @name (delegation_specifiers)? @base (enum_class_body) @body) @enum
[(class_declaration name: (_) @name (delegation_specifiers)? @base (class_body)? @body)
 (object_declaration name: (_) @name (delegation_specifiers)? @base (class_body)? @body)] @class
(enum_entry (identifier) @name (class_body)? @body) @variant
(type_alias type: (_) @name (user_type)? @aliased) @type
(function_declaration (user_type) @owner name: (_) @name (function_body)? @body) @function
(function_declaration name: (_) @name (function_body)? @body) @function
(secondary_constructor "constructor" @name (block)? @body) @constructor
(property_declaration (variable_declaration) @name (getter) @body) @property
(property_declaration (variable_declaration) @name "=" . (_) @body) @variable
(property_declaration [(variable_declaration) (multi_variable_declaration)] @name) @variable

(class_parameter ["val" "var"] (identifier) @component)
(annotation) @decorator
[(block) (lambda_literal) (object_literal)] @scope
(object_literal (delegation_specifiers) @anonymous.base)

((property_declaration (modifiers (property_modifier) @_modifier)) @is.constant (#eq? @_modifier "const"))
[(property_declaration) (function_declaration (function_body . "="))] @is.inferred
[(property_declaration (variable_declaration ":")) (function_declaration ":")] @is.typed
((function_declaration (modifiers (annotation) @_annotation)) @is.test
  (#match? @_annotation "^@[\\w.]*Test\\b"))

; Prose
[(line_comment) (block_comment)] @comment
[(string_content) (escape_sequence) (shebang)] @prose
(character_literal) @prose.quoted
; The grammar takes `"$name"` for two pieces of content.
((string_content) @_sign . (string_content) @code.first-word (#eq? @_sign "$"))

; Imports
(package_header (qualified_identifier) @package)
(import) @import
(import (qualified_identifier) @alias.original "as" (identifier) @alias.local)

; Calls and writes
[(call_expression . (_) @call) (constructor_invocation . (_) @call) (annotation (user_type) @call)]
(constructor_delegation_call ["this" "super"] @word @call)
(infix_expression . (_) . (identifier) @call)
(assignment left: (_) @write)
[(unary_expression argument: (_) @write ["++" "--"]) (unary_expression ["++" "--"] argument: (_) @write)]
[(lambda_literal) (anonymous_function)] @closure
