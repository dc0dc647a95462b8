(preproc_include) @import
(preproc_function_def name: (_) @name) @function
(preproc_params (identifier) @parameter)

(type_definition type: (struct_specifier !name body: (_)) declarator: (_) @name) @struct
(type_definition type: (union_specifier !name body: (_)) declarator: (_) @name) @struct
(type_definition type: (enum_specifier !name body: (_)) declarator: (_) @name) @enum
(type_definition type: [(struct_specifier name: (_) @type) (type_identifier) @type] declarator: (_) @name) @alias
(type_definition declarator: (_) @name) @alias
(struct_specifier name: (_) @name body: (_)) @struct
(union_specifier name: (_) @name body: (_)) @struct
(enum_specifier name: (_) @name body: (_)) @enum

(function_definition type: (_)? @type declarator: (_) @name) @function
(declaration type: (_)? @type declarator: (_) @name) @prototype
(field_declaration type: (_)? @type declarator: (_) @name) @prototype
(parameter_declaration type: (_) @type declarator: (_)? @name) @parameter
(declaration type: (_) @type declarator: (_) @variable @declaration)
(field_declaration type: (_) @type declarator: (_) @variable)

(call_expression arguments: (_) @arguments) @call
(compound_statement) @block
[(if_statement) (for_statement) (while_statement) (do_statement) (conditional_expression) "case" "&&" "||"] @branch
