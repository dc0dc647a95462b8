(using_directive) @import
(namespace_declaration name: (_) @name) @namespace
(file_scoped_namespace_declaration name: (_) @name) @package
[(class_declaration name: (_) @name) (record_declaration name: (_) @name)] @class
(struct_declaration name: (_) @name) @struct
(interface_declaration name: (_) @name) @interface
(enum_declaration name: (_) @name) @enum
(delegate_declaration name: (_) @name) @alias
(base_list [(identifier) (generic_name) (qualified_name)] @base)
(primary_constructor_base_type type: (_) @base)
(attribute name: (_) @decorator)

(method_declaration returns: (_) @type name: (_) @name) @function
(local_function_statement type: (_) @type name: (_) @name) @function
(constructor_declaration name: (_) @name) @constructor
(parameter type: (_)? @type name: (_) @name) @parameter
(parameter_list name: (identifier) @parameter)

(variable_declaration type: (implicit_type) (variable_declarator name: (_) @variable) @declaration)
(variable_declaration type: (_) @type (variable_declarator name: (_) @variable))
(property_declaration type: (_) @type name: (_) @variable)
(enum_member_declaration name: (_) @variable)
(foreach_statement type: (_) @type left: (identifier) @variable)
(declaration_expression type: (_) @type name: (_) @variable)
(declaration_pattern type: (_) @type name: (_) @variable)
(catch_declaration type: (_) @type name: (_) @variable)
(parenthesized_variable_designation (identifier) @variable)
(from_clause name: (_) @variable)
(implicit_parameter) @variable

(invocation_expression function: (identifier) @_word (#eq? @_word "nameof")) @ignored
(invocation_expression arguments: (_) @arguments) @call
(object_creation_expression type: (_) @type arguments: (_)? @arguments) @new
[(lambda_expression) (anonymous_method_expression)] @lambda
(block) @block
[(if_statement) (for_statement) (foreach_statement) (while_statement) (conditional_expression) (catch_clause)] @branch
[(switch_expression_arm) "case" "&&" "||" "??"] @branch
