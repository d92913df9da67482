; What C and C++ share.

; Names
[(identifier) (type_identifier) (field_identifier)] @word
(type_definition declarator: (primitive_type) @word)
(field_expression field: (_) @member)
[(struct_specifier name: (_) @member) (union_specifier name: (_) @member) (enum_specifier name: (_) @member)]
[(init_declarator declarator: (_) @inner) (pointer_declarator declarator: (_) @inner)
 (array_declarator declarator: (_) @inner) (function_declarator declarator: (_) @inner)
 (parenthesized_declarator (_) @inner .) (attributed_declarator . (_) @inner)]
; `*f()` is a function, and `(*f)()` a pointer.
(function_declarator
  declarator: [(identifier) (field_identifier) (parenthesized_declarator (identifier))] @callable)

; Declarations
(function_definition declarator: (_) @name body: (_)? @body) @function
(declaration declarator: [(init_declarator value: (_) @body) (_)]+ @name) @variable
(field_declaration
  type: [(struct_specifier !name body: (_) @body) (union_specifier !name body: (_) @body)]?
  declarator: (_)+ @name) @field
(type_definition
  type: [(struct_specifier !name body: (_) @body) (union_specifier !name body: (_) @body)]
  declarator: (_)+ @name) @struct
(type_definition type: (enum_specifier !name body: (_) @body) declarator: (_)+ @name) @enum
(type_definition type: (_) @aliased declarator: (_)+ @name) @type
(union_specifier name: (_) @name body: (_) @body) @struct
(enum_specifier name: (_) @name body: (_) @body) @enum
; Forward declarations
([(struct_specifier name: (_) @name !body) (union_specifier name: (_) @name !body)] @struct @is.forward . ";")
((enum_specifier name: (_) @name !body) @enum @is.forward . ";")
(enumerator name: (_) @name value: (_)? @body) @variant
[(preproc_def name: (_) @name value: (_)? @body)
 (preproc_function_def name: (_) @name value: (_)? @body)] @macro

; Statements reach file scope only when a macro has confused the parser.
[(compound_statement) (for_statement) (parameter_list)] @scope
(function_definition (declaration)+ @scope)

; What a macro that was not hidden makes of a declaration, with no syntax error to show for it
[(function_definition declarator: (identifier))
 (function_declarator declarator: (function_declarator))] @misread
[(translation_unit [(compound_statement) @misread (expression_statement (_) @macro.arguments)]+)
 (preproc_ifdef [(compound_statement) @misread (expression_statement (_) @macro.arguments)]+)
 (preproc_if [(compound_statement) @misread (expression_statement (_) @macro.arguments)]+)
 (preproc_else [(compound_statement) @misread (expression_statement (_) @macro.arguments)]+)
 (declaration_list [(compound_statement) @misread (expression_statement (_) @macro.arguments)]+)]

([(function_definition (storage_class_specifier) @_class) (declaration (storage_class_specifier) @_class)] @is.static
  (#eq? @_class "static"))

; Prose
(comment) @comment
[(string_literal) (char_literal)] @prose.quoted
(system_lib_string) @prose

; Imports
(preproc_include) @import

; Calls and writes
(call_expression function: [(parenthesized_expression (pointer_expression argument: (_) @call)) (_) @call])
[(assignment_expression left: (_) @write) (update_expression argument: (_) @write)]
(field_designator (field_identifier) @initialiser)
