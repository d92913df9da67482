; Names
(identifier) @word
(attribute attribute: (_) @member)
(dotted_name (_) @member .)
(type (_) @inner)
(generic_type . (_) @inner)
[(pattern_list (_)* @inner) (tuple_pattern (_)* @inner) (list_pattern (_)* @inner)]
(list_splat_pattern (_) @inner)
(assignment left: (_) @inner right: (assignment)? @inner)

; Declarations
(function_definition name: (_) @name body: (_) @body) @function
(class_definition
  name: (_) @name
  superclasses: (argument_list [(identifier) @base (attribute) @base (subscript value: (_) @base) (call function: (_) @base)]*)?
  body: (_) @body) @class
(expression_statement (assignment right: [[(identifier) (attribute)] @aliased (subscript value: (_) @aliased) (_)]? @body) @name) @variable @is.constant-in-capitals
(type_alias_statement . (type) @name (type) @body @aliased) @type

; What is left of a declaration that is still being typed
("def" . (identifier) @name @function (#child-of? @name "ERROR"))
("class" . (identifier) @name @class (#child-of? @name "ERROR"))

(decorated_definition) @wrapper
(decorator) @decorator
(expression_list) @values
(lambda) @scope

(function_definition !return_type) @is.inferred
(expression_statement (assignment !type)) @is.inferred
((decorator [(identifier) @_name (attribute attribute: (_) @_name)]) @is.property
  (#any-of? @_name "property" "cached_property" "abstractproperty" "getter" "setter" "deleter"))
((function_definition name: (_) @_name) @is.test (#match? @_name "^test($|[_A-Z0-9])"))
((class_definition name: (_) @_name) @is.test (#match? @_name "^Test($|[_A-Z0-9])"))

; Prose
(comment) @comment
[(string_content) (format_specifier) (type_conversion)] @prose
(format_expression) @code

; Imports
[(import_statement) (import_from_statement) (future_import_statement)] @import
(aliased_import name: (_) @alias.original alias: (_) @alias.local)

; Calls and writes
(call function: (_) @call)
(decorator (_) @call)
(assignment left: (_) @write right: (_))
(augmented_assignment left: (_) @write)
(named_expression name: (_) @write)
[(for_statement left: (_) @write) (for_in_clause left: (_) @write) (as_pattern_target (_) @write)]
[(delete_statement (expression_list (_)* @write)) (delete_statement (_) @write)]
(keyword_argument name: (_) @initialiser)
(lambda) @closure
