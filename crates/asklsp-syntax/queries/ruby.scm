; Names
[(identifier) (constant) (instance_variable) (class_variable) (global_variable) (setter) (operator)] @word
(call method: (_) @member)
[(simple_symbol) (hash_key_symbol)] @word
(scope_resolution scope: (_)? @qualifier name: (_) @inner)
[(superclass (_) @inner) (left_assignment_list (_)* @inner)]

; Declarations
(module name: (_) @name body: (_)? @body) @module
((class
  name: (_) @name
  superclass: (_)? @base
  body: (body_statement
    (call !receiver method: (_) @_mixin arguments: (argument_list (_)+ @base))*)? @body) @class
  (#any-of? @_mixin "include" "prepend"))
((method name: (_) @name [body: (_) "end"] @body) @constructor (#eq? @name "initialize"))
(method name: (_) @name [body: (_) "end"] @body) @function
(singleton_method name: (_) @name [body: (_) "end"] @body) @method
(alias name: (_) @name) @function
((call !receiver method: (_) @_macro arguments: (argument_list (simple_symbol)+ @name)) @property
  (#any-of? @_macro "attr" "attr_reader" "attr_writer" "attr_accessor"))
((call method: (_) @_macro arguments: (argument_list . (simple_symbol) @name) block: (_)? @body) @method
  (#any-of? @_macro "define_method" "define_singleton_method" "alias_method"))
(pair key: [(simple_symbol) (hash_key_symbol)] @name value: (lambda body: (_) @body)) @function @is.inline
((assignment left: (constant) @name right: (call receiver: (_) @_maker block: (_) @body)) @class
  (#any-of? @_maker "Class" "Struct" "Data"))
(assignment left: [(constant) (scope_resolution)] @name right: [[(constant) (scope_resolution)] @aliased (_)] @body) @constant
((call
  method: (identifier) @_runner
  arguments: (argument_list . [(string) (constant)] @title)
  block: (_) @body) @function @is.test
  (#any-of? @_runner "it" "test" "describe" "context" "specify"))

[(block) (do_block)] @scope

[(method) (singleton_method) (assignment)] @is.inferred
((method name: (_) @_name) @is.test (#match? @_name "^test_"))

; Prose
(comment) @comment
[(string_content) (heredoc_content) (escape_sequence) (uninterpreted)] @prose

; Imports
((call !receiver method: (_) @_name) @import (#any-of? @_name "require" "require_relative"))

; Calls and writes
(call method: (_) @call)
[(assignment left: (_) @write) (operator_assignment left: (_) @write)]
[(block) (do_block)] @closure
