(import_header) @import
(package_header (identifier) @name) @package
(class_declaration "interface" (type_identifier) @name) @interface
(class_declaration (type_identifier) @name (enum_class_body)) @enum
[(class_declaration (type_identifier) @name) (object_literal)] @class
(object_declaration (type_identifier) @name) @object
(type_alias (type_identifier) @name (user_type)? @type) @alias
(companion_object) @statics
(class_declaration (delegation_specifier (constructor_invocation (user_type) @base)))
(object_declaration (delegation_specifier (constructor_invocation (user_type) @base)))
(object_literal (delegation_specifier (constructor_invocation (user_type) @base)))
(class_declaration (delegation_specifier [(user_type) @implements (explicit_delegation (user_type) @implements)]))
(object_declaration (delegation_specifier (user_type) @implements))
(object_literal (delegation_specifier (user_type) @implements))
(annotation (user_type) @decorator)
(annotation (constructor_invocation (user_type) @decorator (value_arguments) @arguments))

(function_declaration (simple_identifier) @name) @function
(function_declaration (function_value_parameters) . [(user_type) (nullable_type)] @type) @function
(function_declaration (_) @receiver . "." . (simple_identifier)) @function
(secondary_constructor "constructor" @name) @constructor
(class_parameter (simple_identifier) @name . (_) @type) @parameter
(function_value_parameters (parameter (simple_identifier) @name . (_) @type) @parameter)

(property_declaration (variable_declaration (simple_identifier) @variable)) @declaration
(variable_declaration (simple_identifier) @variable (_)? @type)
(catch_block (simple_identifier) @variable (user_type) @type)
(enum_entry (simple_identifier) @variable)

(call_expression (call_suffix) @arguments) @call
[(lambda_literal) (anonymous_function)] @lambda
[(control_structure_body) (anonymous_initializer) (getter) (setter)] @block
[(if_expression) (for_statement) (while_statement) (when_entry) (catch_block) "&&" "||" "?:"] @branch
