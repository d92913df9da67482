; Names
(identifier) @word
(field_expression member: (_) @member)

; Declarations
(variable_declaration "const" . (identifier) @name [(struct_declaration) (union_declaration) (opaque_declaration)] @body) @struct
(variable_declaration "const" . (identifier) @name [(enum_declaration) (error_set_declaration)] @body) @enum
(variable_declaration "const" . (identifier) @name) @constant
(variable_declaration "var" . (identifier) @name) @variable
(function_declaration name: (_) @name body: (_)? @body) @function
((container_field name: (_) @name) @variant (#child-of? @variant "enum_declaration"))
(container_field name: (_) @name) @field
((identifier) @name @variant (#child-of? @variant "error_set_declaration"))
(test_declaration [(string) (identifier)] @title (block) @body) @function @is.test

(block) @scope

; A generic type is a function that returns one.
(return_expression (struct_declaration (function_declaration)* @is.returned))
(variable_declaration) @is.inferred
(variable_declaration type: (_)) @is.typed

; Prose
(comment) @comment
[(string_content) (escape_sequence) (multiline_string) (character_content)] @prose

; Imports
((variable_declaration) @import (#match? @import "^(pub\\s+)?const\\s+\\w+\\s*=\\s*@import\\("))

; Calls and writes
(call_expression function: (_) @call)
; The grammar takes an assignment for a declaration with no keyword.
((variable_declaration . [(identifier) (field_expression)] @write) @_statement
  (#not-match? @_statement "^(pub|export|extern|threadlocal|comptime|const|var)\\s"))
((assignment_expression left: (_) @write) (#not-match? @write "^\\."))
((assignment_expression left: (_) @initialiser) (#match? @initialiser "^\\."))
