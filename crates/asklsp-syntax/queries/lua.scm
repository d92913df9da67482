; Names
(identifier) @word
[(dot_index_expression table: (_) @qualifier field: (_) @inner)
 (method_index_expression table: (_) @qualifier method: (_) @inner)]
(bracket_index_expression table: (_) @qualifier field: (string content: (_) @inner @word) @inner)
(field name: (string content: (_) @inner @word))
(variable_list name: (_)* @inner)

; Declarations
(function_declaration name: (_) @name [body: (_) "end"] @body) @function
(variable_declaration
  (assignment_statement
    (variable_list . name: (_) @name .)
    (expression_list . value: (function_definition [body: (_) "end"] @body))) @function)
(assignment_statement
  (variable_list . name: (_) @name .)
  (expression_list . value: (function_definition [body: (_) "end"] @body))) @function
[(field . name: (identifier) @name . "=" value: (function_definition [body: (_) "end"] @body))
 (field name: (string) @name value: (function_definition [body: (_) "end"] @body))] @function @is.inline
[(field . name: (identifier) @name . "=" value: (table_constructor) @body)
 (field name: (string) @name value: (table_constructor) @body)
 (assignment_statement
   (variable_list . name: (dot_index_expression) @name .)
   (expression_list . value: (table_constructor) @body))] @field @is.container
(assignment_statement
  (variable_list . name: (dot_index_expression) @name .)
  (expression_list . value: (function_call arguments: (arguments (function_definition))) @body)) @variable
(variable_declaration (assignment_statement (variable_list) @name (expression_list) @body) @variable)
(variable_declaration (variable_list) @name) @variable
(assignment_statement (variable_list name: (identifier)+ @name) (expression_list) @body) @variable

(expression_list) @values
(variable_declaration) @wrapper
(function_definition body: (_) @scope)
[(for_statement) (while_statement) (repeat_statement)] @scope

[(function_declaration) (assignment_statement) (field)] @is.inferred

; Prose
(comment) @comment
[(string_content) (hash_bang_line)] @prose

; Imports
((assignment_statement (expression_list . value: (function_call name: (identifier) @_callee) .)) @import
  (#eq? @_callee "require"))
((function_call name: (identifier) @_callee) @import (#eq? @_callee "require"))

; Calls and writes
(function_call name: (_) @call)
(assignment_statement (variable_list) @write)
(field name: (identifier) @initialiser)
(function_definition) @closure
