; Names
[(identifier) (type_identifier) (field_identifier) (shorthand_field_identifier) (primitive_type)] @word
; An impl for a type without a name goes by the type's text.
(impl_item type: [(tuple_type) (array_type) (unit_type) (function_type) (never_type)] @word)
(reference_type type: [(tuple_type) (array_type) (unit_type)] @word)
(pointer_type type: [(tuple_type) (array_type) (unit_type)] @word)
(dynamic_type trait: (function_type) @word)
(field_expression field: (_) @member)
[(scoped_identifier name: (_) @inner) (scoped_type_identifier name: (_) @inner)]
(generic_function function: (_) @inner)
[(generic_type type: (_) @inner) (reference_type type: (_) @inner) (pointer_type type: (_) @inner)]
[(dynamic_type trait: (_) @inner) (function_type trait: (_) @member) (bounded_type . (_) @inner)]
(higher_ranked_trait_bound type: (_) @inner)
[(trait_bounds (_)* @inner) (tuple_expression (_)* @inner) (array_expression (_)* @inner)]

; Declarations
(function_item name: (_) @name body: (_) @body) @function
(function_signature_item name: (_) @name) @function
(struct_item name: (_) @name body: (field_declaration_list)? @body) @struct
(union_item name: (_) @name body: (_) @body) @struct
(field_declaration name: (_) @name) @field
(enum_item name: (_) @name body: (_) @body) @enum
(enum_variant name: (_) @name body: (_)? @body) @variant
(trait_item name: (_) @name bounds: (_)? @base body: (_) @body) @trait
(impl_item "!" type: (_) @name body: (_)? @body) @impl
(impl_item trait: (_)? @base type: (_) @name body: (_)? @body) @impl
(type_item name: (_) @name type: (_) @body @aliased) @type
(associated_type name: (_) @name) @type
(const_item name: (_) @name value: (_)? @body) @constant
(static_item name: (_) @name value: (_)? @body) @variable
(mod_item name: (_) @name body: (_)? @body) @module
(macro_definition name: (_) @name ["{" "(" "["] @body.rest) @macro

; What is left of a declaration that is still being typed
("fn" . (identifier) @name @function (#child-of? @name "ERROR"))
("struct" . [(identifier) (type_identifier)] @name @struct (#child-of? @name "ERROR"))

; Macros that stand in place of a declaration
([(macro_invocation (token_tree) @macro.arguments) (expression_statement (macro_invocation (token_tree) @macro.arguments))] @_item
  (#child-of? @_item "source_file"))
((macro_invocation (token_tree) @macro.arguments) @_item (#child-of? @_item "declaration_list"))
[(macro_invocation) (macro_definition) (attribute_item) (inner_attribute_item)] @macro.input
(macro_invocation (token_tree ["fn" "struct" "enum" "trait" "impl" "type" "const" "static" "mod" "use"]) @macro.items)
("fn" . (identifier) @name @function @is.loose (#child-of? @name "token_tree"))
("struct" . (identifier) @name @struct @is.loose (#child-of? @name "token_tree"))
("enum" . (identifier) @name @enum @is.loose (#child-of? @name "token_tree"))
("trait" . (identifier) @name @trait @is.loose (#child-of? @name "token_tree"))
("type" . (identifier) @name @type @is.loose . "=" (#child-of? @name "token_tree"))
(["const" "static"] . (identifier) @name @constant @is.loose . [":" "="] (#child-of? @name "token_tree"))

((identifier) @_name . (token_tree (identifier)+ @derive) (#eq? @_name "derive"))
(attribute_item) @decorator
(block) @scope

((attribute_item (attribute . [(identifier) @_name (scoped_identifier name: (_) @_name)])) @is.test
  (#any-of? @_name "test" "bench" "rstest" "test_case" "wasm_bindgen_test"))
((attribute_item (attribute) @_text) @is.test (#match? @_text "^cfg\\((all\\(\\s*)?test\\b"))

; Prose
[(line_comment !inner) (block_comment !inner)] @comment
[(line_comment inner: (_)) (block_comment inner: (_)) (shebang)] @prose
[(string_content) (escape_sequence)] @prose
(char_literal) @prose.quoted
; Any macro may pass a string on to `format_args!`.
(token_tree [(string_literal (string_content)* @prose.format)
             (raw_string_literal (string_content) @prose.format)]*)

; Imports
[(use_declaration) (extern_crate_declaration)] @import
(use_as_clause path: (_) @alias.original alias: (_) @alias.local)
(extern_crate_declaration name: (_) @alias.original alias: (_) @alias.local)

; Calls and writes
(call_expression function: (_) @call)
(macro_invocation macro: (_) @call)
((identifier) @call . (token_tree . "(") (#child-of? @call "token_tree"))
((identifier) @call . "!" . (token_tree))
[(assignment_expression left: (_) @write) (compound_assignment_expr left: (_) @write)]
[(field_initializer field: (_) @initialiser) (shorthand_field_initializer (identifier) @initialiser)]
((identifier) @initialiser . ":" (#child-of? @initialiser "token_tree"))
[(closure_expression) (async_block)] @closure
(shorthand_field_initializer (identifier) @shorthand)
(shorthand_field_identifier) @shorthand
