; Names
[(simple_identifier) (type_identifier)] @word
[(init_declaration "init" @word) (deinit_declaration "deinit" @word) (subscript_declaration "subscript" @word)]
[(navigation_expression suffix: (_) @member) (navigation_suffix suffix: (_) @member)]
(directly_assignable_expression (_) @inner)
(user_type (type_identifier) @inner .)
((type_identifier) @inner . (type_arguments))
[(inheritance_specifier inherits_from: (_) @inner) (pattern [(simple_identifier) (pattern)]* @inner)]

; Declarations
(class_declaration "struct" name: (_) @name (inheritance_specifier)* @base body: (_) @body) @struct
(class_declaration "enum" name: (_) @name (inheritance_specifier)* @base body: (_) @body) @enum
(class_declaration "extension" name: (_) @name (inheritance_specifier)* @base body: (_) @body) @impl
(class_declaration name: (_) @name (inheritance_specifier)* @base body: (_) @body) @class
(protocol_declaration name: (_) @name (inheritance_specifier)* @base body: (_) @body) @interface
(enum_entry name: (simple_identifier)+ @name) @variant
[(typealias_declaration name: (type_identifier) @name (user_type)? @aliased) (associatedtype_declaration name: (type_identifier) @name)] @type
[(function_declaration "func" . _ @name @word body: (_) @body)
 (protocol_function_declaration "func" . _ @name @word)
 (deinit_declaration "deinit" @name body: (_) @body)
 (subscript_declaration "subscript" @name (computed_property) @body)] @function
(init_declaration "init" @name body: (_)? @body) @constructor
[(property_declaration name: (_) @name computed_value: (_) @body)
 (protocol_property_declaration name: (_) @name)] @property
(property_declaration [(pattern) @name value: (_) @body]+) @variable

(attribute) @decorator
[(statements) (function_body)] @scope

(property_declaration) @is.inferred
(property_declaration (type_annotation)) @is.typed
((function_declaration name: (simple_identifier) @_name) @is.test (#match? @_name "^test[_A-Z0-9]"))
((function_declaration (modifiers (attribute) @_attribute)) @is.test (#match? @_attribute "^@Test\\b"))

; Prose
[(comment) (multiline_comment)] @comment
[(line_str_text) (multi_line_str_text) (str_escaped_char) (raw_str_part) (raw_str_end_part) (regex_literal)] @prose

; Imports
(import_declaration) @import

; Calls and writes
((call_expression . (_) @call (call_suffix) @_suffix) (#not-match? @_suffix "^\\["))
(constructor_expression constructed_type: (_) @call)
(assignment target: (_) @write)
(lambda_literal) @closure
