(import_declaration) @import
(class_declaration "extension" name: (_) @name) @extension
(class_declaration "struct" name: (_) @name) @struct
(class_declaration "enum" name: (_) @name) @enum
(class_declaration name: (_) @name) @class
(protocol_declaration name: (_) @name) @interface
(typealias_declaration (type_identifier) @name (user_type)? @type) @alias
(inheritance_specifier inherits_from: (_) @base)
(modifiers (attribute (user_type) @decorator))

(function_declaration "func" . (_) @name) @function
(function_declaration "->" . (_) @type) @function
(protocol_function_declaration "func" . (_) @name) @function
(protocol_function_declaration "->" . (_) @type) @function
(init_declaration "init" @name) @constructor
(parameter . (simple_identifier) @label) @parameter
(parameter (simple_identifier) @name . ":") @parameter
(parameter [(user_type) (optional_type)] @type) @parameter

(property_declaration (pattern (simple_identifier) @variable) (type_annotation (_) @type)?) @declaration
(property_declaration
  (modifiers (attribute (user_type) @_wrapper (navigation_expression target: (simple_identifier) @type) @_key))
  (pattern (simple_identifier) @variable)
  (#eq? @_wrapper "Environment") (#match? @_key "[.]self$"))
(pattern (simple_identifier) @variable)
(lambda_parameter . (simple_identifier) @variable)
(_ (value_binding_pattern) . (simple_identifier) @variable)
(enum_entry name: (simple_identifier) @variable)

(call_expression (call_suffix) @arguments) @call
(constructor_expression constructed_type: (_) @type (constructor_suffix) @arguments) @new
[(lambda_literal) (subscript_declaration)] @lambda
[(if_statement) (for_statement) (switch_entry) (computed_property) (willset_didset_block) (deinit_declaration)] @block
["if" "guard" "for" "while" "&&" "||"] @branch
(switch_entry "case" @branch)
