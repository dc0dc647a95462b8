[(import_or_export) (part_directive)] @import
(class_definition name: (_) @name) @class
(mixin_declaration (identifier) @name) @trait
(enum_declaration name: (_) @name) @enum
(extension_declaration class: (type_identifier) @name) @extension
(type_alias . (type_identifier) @name) @alias
(superclass . (type_identifier) @base)
(mixins (type_identifier) @implements)
(interfaces (type_identifier) @implements)

(_ (constructor_signature (identifier) @name . (formal_parameter_list))) @constructor
(_ (constant_constructor_signature (identifier) @name . (formal_parameter_list))) @constructor
(_ (factory_constructor_signature (identifier) @name . (formal_parameter_list))) @constructor
(_ (redirecting_factory_constructor_signature (identifier) @name . (formal_parameter_list))) @constructor
(method_signature (_ (type_identifier)? @type name: (identifier) @name)) @function
(method_signature (operator_signature (binary_operator) @name)) @function
(declaration (function_signature (type_identifier)? @type name: (identifier) @name)) @function
(program [(function_signature (type_identifier)? @type name: (_) @name) (getter_signature name: (_) @name)] @function)
(lambda_expression (function_signature name: (_) @name) @function)
(formal_parameter (type_identifier)? @type (identifier) @name) @parameter
(formal_parameter [(constructor_param (identifier) @name) (super_formal_parameter (identifier) @name)]) @parameter

(initialized_variable_definition (type_identifier)? @type name: (_) @variable) @declaration
(declaration (type_identifier) @type (initialized_identifier_list (initialized_identifier . (identifier) @variable)))
(initialized_identifier . (identifier) @variable) @declaration
(static_final_declaration . (identifier) @variable) @declaration
(for_loop_parts (type_identifier)? @type name: (_) @variable)
(catch_parameters (identifier) @variable)
(enum_constant name: (_) @variable)

(selector (argument_part) @arguments) @call
(index_selector (string_literal)) @lookup
(cascade_section (argument_part) @arguments) @call
(new_expression (arguments) @arguments) @call
(const_object_expression (arguments) @arguments) @call
(function_expression) @lambda
(block) @block
[(if_statement) (for_statement) (while_statement) (conditional_expression) (switch_statement_case)] @branch
[(catch_clause) (logical_and_expression) (logical_or_expression) (if_null_expression)] @branch
