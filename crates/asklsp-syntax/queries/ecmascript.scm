; What JavaScript and TypeScript share.

; Names
[(identifier) (property_identifier) (private_property_identifier)
 (shorthand_property_identifier) (shorthand_property_identifier_pattern)] @word
(method_definition name: (computed_property_name) @word)
(export_statement "default" @word)
[(pair key: (string . (string_fragment) @inner @word .)) (method_definition name: (string . (string_fragment) @inner @word .))]
(subscript_expression index: (string . (string_fragment) @inner @word .))
(pair key: [(computed_property_name) (number)] @word)
(call_expression function: (super) @word)
(member_expression property: (_) @member)
(parenthesized_expression (_) @member)
[(object_pattern (_)* @inner) (array_pattern (_)* @inner) (rest_pattern (_) @inner)]
[(pair_pattern value: (_) @inner) (assignment_pattern left: (_) @inner)]
(object_assignment_pattern left: (_) @inner)

; Declarations
[(function_declaration name: (_) @name body: (_) @body)
 (generator_function_declaration name: (_) @name body: (_) @body)] @function
(class_declaration name: (_) @name (class_heritage)? @base body: (_) @body) @class
((method_definition name: (_) @name body: (_) @body) @constructor (#eq? @name "constructor"))
(method_definition name: (_) @name body: (_) @body) @method
(pair
  key: (_) @name
  value: [(arrow_function body: (_) @body)
          (function_expression name: (_)? @name body: (_) @body)
          (generator_function name: (_)? @name body: (_) @body)]) @method
(pair key: (_) @name value: (class (class_heritage)? @base body: (_) @body)) @class
(pair key: (_) @name value: (object) @body) @field @is.container
(variable_declarator
  name: (identifier) @name
  value: [(arrow_function body: (_) @body)
          (function_expression name: (_)? @name body: (_) @body)
          (generator_function name: (_)? @name body: (_) @body)]) @function
(variable_declarator name: (identifier) @name value: (class name: (_)? @name (class_heritage)? @base body: (_) @body)) @class
(variable_declarator name: (identifier) @name value: [(identifier) (member_expression)] @body @aliased) @variable
(variable_declarator name: (_) @name value: (_)? @body) @variable
[(function_expression name: (_) @name body: (_) @body) (generator_function name: (_) @name body: (_) @body)] @function
(class name: (_) @name (class_heritage)? @base body: (_) @body) @class
(class !name (class_heritage) @anonymous.base)

; A default export with no name of its own goes by `default`, or in CommonJS by `exports`.
(export_statement
  "default" @name @default.export
  value: [(arrow_function body: (_) @body)
          (function_expression !name body: (_) @body)
          (generator_function !name body: (_) @body)]) @function
(export_statement "default" @name @default.export value: (class !name (class_heritage)? @base body: (_) @body)) @class
(export_statement
  "default" @name @default.export
  value: (call_expression arguments: (arguments [(arrow_function) (function_expression)])) @body) @variable
((assignment_expression
  left: (member_expression) @_target
  right: [(function_expression name: (_) @name body: (_) @body) (generator_function name: (_) @name body: (_) @body)]) @function
  (#eq? @_target "module.exports"))
((assignment_expression
  left: (member_expression) @_target
  right: (class name: (_) @name (class_heritage)? @base body: (_) @body)) @class
  (#eq? @_target "module.exports"))
((assignment_expression
  left: (member_expression property: (_) @name @default.export) @_target
  right: [(arrow_function body: (_) @body)
          (function_expression !name body: (_) @body)
          (generator_function !name body: (_) @body)]) @function
  (#eq? @_target "module.exports"))
((assignment_expression
  left: (member_expression property: (_) @name @default.export) @_target
  right: (class !name (class_heritage)? @base body: (_) @body)) @class
  (#eq? @_target "module.exports"))
((assignment_expression
  left: (member_expression property: (_) @name @default.export) @_target
  right: (call_expression arguments: (arguments [(arrow_function) (function_expression)])) @body) @variable
  (#eq? @_target "module.exports"))

; CommonJS's named exports. One that only passes on a name declares nothing.
((assignment_expression
  left: (member_expression object: (_) @_object property: (_) @name)
  right: (assignment_expression
    left: (member_expression property: (_) @name)
    right: [(arrow_function body: (_) @body) (function_expression body: (_) @body)])) @function
  (#any-of? @_object "exports" "module.exports"))
((call_expression
  function: (_) @_callee
  arguments: (arguments . (_) @_object (string . (string_fragment) @name @word .) (object) @body)) @variable
  (#eq? @_callee "Object.defineProperty")
  (#any-of? @_object "exports" "module.exports")
  (#not-match? @name "^__esModule$")
  (#not-match? @body "return [\\w$.]+;? *}"))
((assignment_expression
  left: (member_expression object: (_) @_object property: (_) @name)
  right: [(arrow_function body: (_) @body)
          (function_expression name: (_)? @name body: (_) @body)
          (generator_function name: (_)? @name body: (_) @body)]) @function
  (#any-of? @_object "exports" "module.exports"))
((assignment_expression
  left: (member_expression object: (_) @_object property: (_) @name)
  right: (class (class_heritage)? @base body: (_) @body)) @class
  (#any-of? @_object "exports" "module.exports"))
((assignment_expression
  left: (member_expression object: (_) @_object property: (_) @name)
  right: (_) @body) @variable
  (#any-of? @_object "exports" "module.exports")
  (#not-match? @body "^([A-Za-z_$][\\w$.]*$|void |require\\(|(module\\.)?exports\\.\\w+ =)"))

; Other assignments
((assignment_expression
  left: (member_expression
    object: (member_expression object: (_) @owner property: (_) @_prototype)
    property: (_) @name)
  right: [(arrow_function body: (_) @body)
          (function_expression name: (_)? @name body: (_) @body)
          (generator_function name: (_)? @name body: (_) @body)]) @function
  (#eq? @_prototype "prototype"))
((assignment_expression
  left: [(identifier) @name
         (member_expression object: (_) @owner property: (_) @name)
         (subscript_expression object: (_) @owner index: (string) @name)] @_target
  right: [(arrow_function body: (_) @body)
          (function_expression name: (_)? @name body: (_) @body)
          (generator_function name: (_)? @name body: (_) @body)]) @function @is.assigned
  (#not-match? @_target "^(module\\.exports|(module\\.)?exports\\.[\\w$]+|.*\\.prototype\\.[\\w$]+)$"))
((assignment_expression
  left: (member_expression object: (_) @owner property: (_) @name) @_target
  right: (object) @body) @field @is.assigned @is.container
  (#not-match? @_target "^(module\\.)?exports\\b|\\.prototype$"))
((assignment_expression
  left: (member_expression object: (identifier) @name property: (_) @_prototype)
  right: (object) @body) @impl
  (#eq? @_prototype "prototype"))

; Tests, with `it.only(..)` and `it.each(..)(..)`
((call_expression
  function: [(identifier) @_runner
             (member_expression object: (identifier) @_runner)
             (call_expression function: (member_expression object: (identifier) @_runner))]
  arguments: (arguments
    . [(string) (template_string)] @title
    [(arrow_function body: (_) @body) (function_expression body: (_) @body)])) @function @is.test
  (#any-of? @_runner "it" "test" "describe" "suite"))

; What is left of a declaration that is still being typed
("function" . (identifier) @name @function (#child-of? @name "ERROR"))

[(export_statement) (expression_statement)] @wrapper
[(lexical_declaration . (variable_declarator) .) (variable_declaration . (variable_declarator) .)] @wrapper
(decorator) @decorator @scope
[(statement_block) (for_statement) (switch_body) (arrow_function) (function_expression) (generator_function)] @scope

(lexical_declaration "const" (variable_declarator)+ @is.constant)
[(return_statement (object [(pair) (method_definition)]* @is.returned))
 (arrow_function body: (parenthesized_expression (object [(pair) (method_definition)]* @is.returned)))]
(assignment_expression left: (member_expression object: (this))) @is.returned
[(pair) (function_expression) (generator_function) (class) (object (method_definition)* @is.inline)] @is.inline
(method_definition ["get" "set"]) @is.property
[(function_declaration) (generator_function_declaration) (function_expression) (method_definition)
 (pair) (variable_declarator) (assignment_expression) (export_statement value: (_))] @is.inferred

; Prose
[(comment) (html_comment)] @comment
[(string_fragment) (escape_sequence) (regex_pattern) (regex_flags) (hash_bang_line)] @prose

; Imports
[(import_statement) (export_statement source: (_))] @import
[(import_specifier name: (_) @alias.original alias: (_) @alias.local)
 (export_specifier name: (_) @alias.original alias: (_) @alias.local)]
(import_clause (identifier) @default.import)
((import_specifier name: _ @_name alias: (_) @default.import) (#eq? @_name "default"))
((variable_declarator
  name: [(identifier) @default.import
         (object_pattern (pair_pattern key: (property_identifier) @alias.original value: (identifier) @alias.local)*)]
  value: (call_expression function: (identifier) @_callee)) @import
  (#eq? @_callee "require"))
((variable_declarator
  name: (_) @alias.local
  value: (member_expression
    object: (call_expression function: (identifier) @_callee)
    property: (_) @alias.original)) @import
  (#eq? @_callee "require"))
((expression_statement (call_expression function: (identifier) @_callee)) @import (#eq? @_callee "require"))
((assignment_expression
  left: (member_expression) @_target
  right: (object (shorthand_property_identifier)+ @import))
  (#eq? @_target "module.exports"))
((assignment_expression
  left: (member_expression object: (_) @_object property: (_) @alias.local)
  right: (identifier) @alias.original)
  (#any-of? @_object "exports" "module.exports"))
((assignment_expression
  left: (member_expression) @_target
  right: (object (pair key: (property_identifier) @alias.local value: (identifier) @alias.original)+))
  (#eq? @_target "module.exports"))

(export_statement "default" [(identifier) @default.export (_ name: (_) @default.export)])
((export_specifier name: (_) @default.export alias: _ @_alias) (#eq? @_alias "default"))
((assignment_expression
  left: (member_expression) @_target
  right: [(identifier) @default.export
          (function_expression name: (_) @default.export)
          (class name: (_) @default.export)])
  (#eq? @_target "module.exports"))

; Calls and writes
[(call_expression function: (_) @call) (new_expression constructor: (_) @call) (decorator (_) @call)]
[(assignment_expression left: (_) @write) (augmented_assignment_expression left: (_) @write)]
(update_expression argument: (_) @write)
[(for_in_statement left: (_) @write) (unary_expression "delete" argument: (_) @write)]
[(pair key: (_) @initialiser) (shorthand_property_identifier) @initialiser]
[(arrow_function) (function_expression) (generator_function)] @closure
[(shorthand_property_identifier) (shorthand_property_identifier_pattern)] @shorthand
