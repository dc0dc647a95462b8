[(namespace_use_declaration) (require_expression) (require_once_expression)] @import
[(include_expression) (include_once_expression)] @import
(namespace_definition name: (_)? @name body: (_)) @namespace
(namespace_definition name: (_) @name !body) @package
[(class_declaration name: (_) @name) (anonymous_class)] @class
(interface_declaration name: (_) @name) @interface
(trait_declaration name: (_) @name) @trait
(enum_declaration name: (_) @name) @enum
(base_clause [(name) (qualified_name)] @base)
(class_interface_clause [(name) (qualified_name)] @implements)
(use_declaration [(name) (qualified_name)] @implements)
(attribute . [(name) (qualified_name)] @decorator (arguments)? @arguments)

(function_definition name: (_) @name return_type: (_)? @type) @function
(method_declaration name: (_) @name return_type: (_)? @type) @function
(method_declaration body: (compound_statement . (return_statement (class_constant_access_expression) @result) .))
(simple_parameter type: (_)? @type name: (_) @name) @parameter
(variadic_parameter name: (_) @name) @parameter
(property_promotion_parameter type: (_)? @type name: (_) @name @field) @parameter

(property_declaration type: (_)? @type (property_element name: (_) @variable) @declaration)
(const_element . (name) @variable) @declaration
(assignment_expression left: (variable_name) @variable) @declaration
(foreach_statement (_) . (variable_name) @variable)
(pair (variable_name) @variable)
(list_literal (variable_name) @variable)
(catch_clause name: (_) @variable)

(function_call_expression function: (name) @_word (#any-of? @_word "isset" "empty")) @ignored
(function_call_expression arguments: (_) @arguments) @call
(member_call_expression arguments: (_) @arguments) @call
(nullsafe_member_call_expression arguments: (_) @arguments) @call
(scoped_call_expression arguments: (_) @arguments) @call
(object_creation_expression . [(name) (qualified_name)] @type (arguments)? @arguments) @new
(subscript_expression . (variable_name) @_word (#any-of? @_word "$_ENV" "$_SERVER")) @value
[(anonymous_function) (arrow_function)] @lambda
[(if_statement) (else_if_clause) (for_statement) (foreach_statement) (while_statement) (case_statement)] @branch
[(conditional_expression) (catch_clause) (match_conditional_expression) "&&" "||" "??"] @branch
