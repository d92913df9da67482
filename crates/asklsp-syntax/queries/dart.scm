; Names
[(identifier) (type_identifier) (identifier_dollar_escaped) (binary_operator)] @word
[(member_expression property: (_) @member) (null_aware_member_expression property: (_) @member)]
[(assignable_expression (identifier) @member .) (instantiation_expression function: (_) @inner)]
[(cascade_selector (identifier) @inner) (label (identifier) @inner) (extension_type_name . (identifier) @inner)]
[(initialized_identifier name: (_) @inner) (static_final_declaration name: (_) @inner)]
[(initialized_identifier_list (_)* @inner) (static_final_declaration_list (_)* @inner) (identifier_list (_)* @inner)]
[(superclass (_)* @inner) (mixins (_)* @inner) (interfaces (_)* @inner) (mixin_application (_)* @inner)]
(type (type_identifier) @inner .)
((type_identifier) @inner . (type_arguments))
(method_signature (_)* @inner)
[(function_signature name: (_) @inner) (operator_signature operator: (_) @inner)]
[(getter_signature name: (_) @inner) (setter_signature name: (_) @inner)]
; `Box()` declares `Box`, and `Box.empty()` declares `empty`.
((identifier) @inner . (formal_parameter_list))

; Declarations
[(class_declaration name: (_) @name superclass: (_)? @base interfaces: (_)? @base body: (_) @body)
 (class_declaration (mixin_application_class (identifier) @name (mixin_application) @base))
 (extension_declaration name: (_) @name body: (_) @body)
 (extension_type_declaration name: (_) @name (interfaces)? @base body: (_) @body)] @class
(extension_declaration class: (_) @name body: (_) @body) @impl
(mixin_declaration name: (_) @name (type)* @base (interfaces)? @base body: (_) @body) @trait
(enum_declaration name: (_) @name (mixins)? @base (interfaces)? @base body: (_) @body) @enum
(enum_entry name: (_) @name) @variant
(type_alias (type_identifier) @name (type)? @aliased) @type
[(method_declaration signature: (method_signature [(constructor_signature) (factory_constructor_signature)] @name) body: (_) @body)
 (declaration
   [(constructor_signature) (constant_constructor_signature) (factory_constructor_signature)
    (redirecting_factory_constructor_signature)] @name)] @constructor
[(method_declaration signature: (method_signature [(getter_signature) (setter_signature)] @name) body: (_) @body)
 (getter_declaration signature: (_) @name body: (_) @body)
 (setter_declaration signature: (_) @name body: (_) @body)
 (external_getter_declaration (getter_signature) @name)
 (external_setter_declaration (setter_signature) @name)
 (declaration [(getter_signature) (setter_signature)] @name)] @property
[(method_declaration signature: (_) @name body: (_) @body)
 (function_declaration signature: (_) @name body: (_) @body)
 (local_function_declaration (function_signature) @name (function_body) @body)
 (external_function_declaration signature: (_) @name)
 (declaration [(function_signature) (operator_signature)] @name)] @function
[(declaration [(initialized_identifier_list) (static_final_declaration_list) (identifier_list)] @name)
 (top_level_variable_declaration [(initialized_identifier_list) (static_final_declaration_list)] @name)
 (external_variable_declaration (identifier_list) @name)] @variable
((call_expression
  function: (identifier) @_runner
  arguments: (arguments . (string_literal) @title (function_expression) @body)) @function @is.test
  (#any-of? @_runner "test" "testWidgets" "group"))

(member_declaration) @wrapper
(annotation) @decorator
[(block) (function_expression)] @scope

[(declaration "const" (static_final_declaration_list)) (top_level_variable_declaration "const")] @is.constant
[(top_level_variable_declaration) (declaration [(static_final_declaration_list) (initialized_identifier_list)])] @is.inferred
[(top_level_variable_declaration (type)) (declaration (type))] @is.typed

; Prose
[(comment) (block_comment) (documentation_comment) (documentation_block_comment)] @comment
[(template_chars_single) (template_chars_single_single) (template_chars_double) (template_chars_double_single)] @prose
[(template_chars_raw_slash) (escape_sequence)] @prose

; Imports
(import_or_export) @import

; Calls and writes
[(call_expression function: (_) @call) (cascade_call_expression property: (_) @call)]
[(new_expression type: (_) @call) (const_object_expression type: (_) @call)]
[(assignment_expression left: (_) @write) (cascade_section (cascade_selector) @write . "=")]
(postfix_expression argument: (_) @write (increment_operator))
(unary_expression (increment_operator) (assignable_expression) @write)
[(named_argument (label) @initialiser) (field_formal_parameter name: (_) @initialiser)]
(function_expression) @closure
