; What JSX adds to ecmascript.scm.

[(jsx_text) (html_character_reference)] @prose

; A tag in lower case is an HTML element, and names nothing in scope.
([(jsx_opening_element name: [(identifier) @call @_tag (member_expression) @call])
  (jsx_self_closing_element name: [(identifier) @call @_tag (member_expression) @call])]
  (#not-match? @_tag "^[a-z]"))
