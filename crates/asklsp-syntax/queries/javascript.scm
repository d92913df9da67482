; What JavaScript adds to ecmascript.scm.

(class_heritage (_) @inner)
(class_heritage (call_expression function: (_) @inner))

(field_definition
  property: (_) @name
  value: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]) @method
(field_definition property: (_) @name value: (_)? @body) @field
(field_definition) @is.inferred
