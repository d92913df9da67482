; Names
[(identifier) (template_literal)] @word
(string_lit (template_literal) @inner)

; Declarations
; `resource "aws_vpc" "main"` is used as `aws_vpc.main`.
(block (identifier) (string_lit) @owner (string_lit) @name (block_start) @body.rest) @struct
((block (identifier) @_kind (string_lit) @name (block_start) @body.rest) @variable (#any-of? @_kind "variable" "output"))
(block (identifier) (string_lit) @name (block_start) @body.rest) @struct
(attribute (identifier) @name (expression) @body) @variable

; The attributes of other blocks are arguments, and declare nothing.
((block (identifier) @_kind (body) @scope) (#not-match? @_kind "^locals$"))

; Prose
(comment) @comment
[(literal_value (string_lit (template_literal) @prose))
 (quoted_template (template_literal)* @prose)
 (heredoc_template (template_literal)* @prose)]

; Calls
(function_call (identifier) @call)
