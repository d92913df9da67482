; Names
[(word) (variable_name)] @word
[(command_name (word) @inner) (subscript name: (_) @member)]

; Declarations
(function_definition name: (_) @name body: (_) @body) @function
(variable_assignment name: (variable_name) @name value: (_)? @body) @variable @is.constant-in-capitals @is.inferred

(declaration_command . (variable_assignment) .) @wrapper
; `NAME=value command` sets it for that command only.
[(command) (subshell) (command_substitution) (c_style_for_statement)] @scope

((function_definition name: (_) @_name) @is.test (#match? @_name "^test_"))

; Prose
(comment) @comment
[(string_content) (heredoc_body)] @prose
[(raw_string) (ansi_c_string)] @prose.quoted
(heredoc_body [(simple_expansion) (expansion) (command_substitution)]* @code)

; Imports
((command name: (_) @_name) @import (#any-of? @_name "source" "."))

; Calls and writes
(command name: (_) @call)
(variable_assignment name: (_) @write)
[(postfix_expression (_) @write) (unary_expression ["++" "--"] (_) @write)]
