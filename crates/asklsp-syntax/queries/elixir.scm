; Names
[(identifier) (alias)] @word
(dot right: (_) @member)
(call target: (_) @inner)
(binary_operator left: (_) @inner operator: ["when" "::"])

; Declarations
((call target: (identifier) @_keyword (arguments . (alias) @name) (do_block)? @body) @module
  (#any-of? @_keyword "defmodule" "defprotocol"))
((call target: (identifier) @_keyword (arguments . (alias) @base (keywords (pair value: (alias) @name))) (do_block) @body) @impl
  (#eq? @_keyword "defimpl"))
((call target: (identifier) @_keyword (arguments . (_) @name @head (keywords)? @body) (do_block)? @body) @function
  (#any-of? @_keyword "def" "defp" "defdelegate"))
((call target: (identifier) @_keyword (arguments . (_) @name @head (keywords)? @body) (do_block)? @body) @macro
  (#any-of? @_keyword "defmacro" "defmacrop" "defguard" "defguardp"))
((unary_operator operand: (call target: (identifier) @_attribute (arguments . (_) @name @head))) @type
  (#any-of? @_attribute "type" "typep" "opaque"))
((unary_operator operand: (call target: (identifier) @_attribute (arguments . (_) @name @head))) @function
  (#any-of? @_attribute "callback" "macrocallback"))
((unary_operator operator: "@" operand: (call target: (identifier) @name (arguments))) @constant
  (#not-match? @name "^((module|type|short)?doc|spec|impl|behaviour|derive|deprecated|since|compile|dialyzer|enforce_keys|(module|describe)?tag|(before|after)_compile|optional_callbacks|external_resource)$"))
((call target: (identifier) @_runner (arguments . (string) @title) (do_block) @body) @function @is.test
  (#any-of? @_runner "test" "describe"))

((unary_operator operand: (call target: (identifier) @_attribute)) @decorator
  (#any-of? @_attribute "spec" "impl" "deprecated" "tag" "doc" "typedoc"))
(anonymous_function) @scope

; Prose
(comment) @comment
[(quoted_content) (escape_sequence)] @prose

; Imports
((call target: (identifier) @_keyword (arguments . [(alias) (dot)])) @import
  (#any-of? @_keyword "alias" "import" "require" "use"))

; Calls
((call target: (_) @call)
  (#not-match? @call "^(def(p|module|protocol|impl|struct|exception|delegate|macrop?|guardp?)?|alias|import|require|use|if|unless|case|cond|for|with|try|receive|quote|unquote)$"))
(binary_operator operator: "|>" right: (identifier) @call)
(unary_operator operator: "@" operand: (call) @head)
((unary_operator operand: (call target: (identifier) @_attribute (arguments . (_) @head))) (#eq? @_attribute "spec"))
(anonymous_function) @closure
