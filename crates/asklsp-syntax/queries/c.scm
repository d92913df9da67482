; What C adds to c-family.scm.

(struct_specifier name: (_) @name body: (_) @body) @struct
