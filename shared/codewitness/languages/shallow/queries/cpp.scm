; Besides these, the patterns of C apply.
(using_declaration) @import
(namespace_definition name: (_)? @name) @namespace
(class_specifier name: (_) @name body: (_)) @class
(alias_declaration name: (_) @name type: (_) @type) @alias
(base_class_clause [(type_identifier) (template_type) (qualified_identifier)] @base)
(field_declaration_list (access_specifier) @access)

; A pure virtual function has no definition to stand for it.
(field_declaration type: (_)? @type declarator: (_) @name default_value: (number_literal)) @function
(optional_parameter_declaration type: (_) @type declarator: (_)? @name) @parameter
(variadic_parameter_declaration declarator: (_) @name) @parameter
(for_range_loop type: (_) @type declarator: (_) @variable)
(structured_binding_declarator (identifier) @variable)

(call_expression function: (template_function name: (_) @_word) (#match? @_word "_cast$")) @ignored
(new_expression type: (_) @type arguments: (_)? @arguments) @new
(declaration type: (_) @type declarator: (init_declarator declarator: (identifier) value: [(argument_list) (initializer_list)] @arguments @new))
(lambda_expression) @lambda
[(for_range_loop) (catch_clause)] @branch
