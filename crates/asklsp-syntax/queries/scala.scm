; Names
[(identifier) (type_identifier) (operator_identifier)] @word
(field_expression field: (_) @member)
[(stable_type_identifier (type_identifier) @inner .) (generic_type type: (_) @inner) (generic_function function: (_) @inner)]
[(extends_clause type: (_)* @inner) (tuple_pattern (_)* @inner) (identifiers (_)* @inner)]

; Declarations
[(class_definition name: (_) @name extend: (_)? @base body: (_)? @body)
 (object_definition name: (_) @name extend: (_)? @base body: (_)? @body)] @class
(package_object name: (_) @name body: (_)? @body) @module
(trait_definition name: (_) @name extend: (_)? @base body: (_)? @body) @trait
(enum_definition name: (_) @name extend: (_)? @base body: (_) @body) @enum
[(simple_enum_case name: (_) @name) (full_enum_case name: (_) @name)] @variant
(type_definition name: (_) @name type: (_)? @aliased) @type
[(function_definition name: (_) @name body: (_) @body) (function_declaration name: (_) @name)] @function
[(val_definition pattern: (_) @name value: (_) @body)
 (var_definition pattern: (_) @name value: (_) @body)
 (given_definition name: (_) @name body: (_)? @body)
 (val_declaration name: (_)+ @name)
 (var_declaration name: (_)+ @name)] @variable

(class_parameter ["val" "var"] name: (_) @component)
(class_definition "case" class_parameters: (class_parameters (class_parameter name: (_) @component)*))
(annotation) @decorator
[(block) (indented_block) (lambda_expression) (case_block)] @scope

[(val_definition) (var_definition) (function_definition)] @is.inferred
[(val_definition type: (_)) (var_definition type: (_)) (function_definition return_type: (_))] @is.typed
((function_definition (annotation name: (_) @_annotation)) @is.test (#eq? @_annotation "Test"))

; Prose
[(comment) (block_comment)] @comment
[(string) (interpolated_string) (character_literal)] @prose.quoted
(interpolation) @code

; Imports
(package_clause name: (_) @package)
[(import_declaration) (export_declaration)] @import
[(arrow_renamed_identifier name: (_) @alias.original alias: (_) @alias.local)
 (as_renamed_identifier name: (_) @alias.original alias: (_) @alias.local)]

; Calls and writes
[(call_expression function: (_) @call) (instance_expression . (_) @call) (infix_expression operator: (identifier) @call)]
(assignment_expression left: (_) @write)
((infix_expression left: (_) @write operator: (operator_identifier) @_operator) (#match? @_operator "^[-+*/%&|^:]+=$"))
[(lambda_expression) (case_block)] @closure
