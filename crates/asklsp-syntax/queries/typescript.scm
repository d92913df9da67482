; What TypeScript adds to ecmascript.scm.

; Names
(type_identifier) @word
(module name: (string) @word)
[(ambient_declaration "global" @word) (construct_signature "new" @word)]
[(method_signature name: (computed_property_name) @word) (method_signature name: (string . (string_fragment) @inner @word .))]
(intersection_type (_)* @inner)
[(generic_type name: (_) @inner) (nested_type_identifier name: (_) @inner)]
(nested_identifier object: (_) @qualifier property: (_) @inner)
(nested_identifier object: (member_expression object: (_) @qualifier property: (_) @qualifier))
[(non_null_expression (_) @member) (instantiation_expression . (_) @member)]
[(class_heritage (_)* @inner) (implements_clause (_)* @inner) (extends_type_clause (_)* @inner)]
(extends_clause value: (_)* @inner)
(extends_clause value: (call_expression function: (_) @inner))

; Declarations
(function_signature name: (_) @name) @function
(abstract_class_declaration name: (_) @name (class_heritage)? @base body: (_) @body) @class
(interface_declaration name: (_) @name (extends_type_clause)? @base body: (_) @body) @interface
(type_alias_declaration name: (_) @name value: (_) @body @aliased) @type
(enum_declaration name: (_) @name body: (_) @body) @enum
(enum_assignment name: (_) @name value: (_) @body) @variant
((property_identifier) @name @variant (#child-of? @name "enum_body"))
[(internal_module name: (_) @name body: (_)? @body) (module name: (_) @name body: (_)? @body)] @module
(ambient_declaration "global" @name (statement_block) @body) @module
((method_signature name: (_) @name) @constructor (#eq? @name "constructor"))
(construct_signature "new" @name) @constructor
[(method_signature name: (_) @name) (abstract_method_signature name: (_) @name)] @method
(public_field_definition
  name: (_) @name
  value: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]) @method
(public_field_definition name: (_) @name value: (_)? @body) @field
(property_signature name: (_) @name) @field
[(required_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @name)
 (optional_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @name)] @field

(ambient_declaration) @wrapper
; The members of a type that is written in place belong to no symbol.
[(type_annotation) (type_arguments) (type_parameters)] @scope
[(as_expression (object_type) @scope) (satisfies_expression (object_type) @scope)]

[(method_signature ["get" "set"]) (abstract_method_signature ["get" "set"])] @is.property
(public_field_definition) @is.inferred
[(function_declaration return_type: (_)) (generator_function_declaration return_type: (_))
 (function_expression return_type: (_)) (method_definition return_type: (_))
 (variable_declarator type: (_)) (public_field_definition type: (_))] @is.typed
[(variable_declarator value: (_ return_type: (_)))
 (public_field_definition value: (_ return_type: (_)))
 (pair value: (_ return_type: (_)))] @is.typed

; Imports
(import_alias . (identifier) @alias.local (_) @alias.original) @import
(import_require_clause (identifier) @default.import)
(export_statement "=" (identifier) @default.export)
