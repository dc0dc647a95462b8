(import_declaration) @import
(package_clause name: (_) @name body: (_)) @namespace
(package_clause name: (_) @name !body) @package
(package_object name: (_) @name) @namespace
(class_definition name: (_) @name) @class
(instance_expression (template_body)) @class
(object_definition name: (_) @name) @object
(trait_definition name: (_) @name) @trait
(enum_definition name: (_) @name) @enum
(type_definition name: (_) @name type: (_)? @type) @alias
(extends_clause type: (_) @base)
(instance_expression [(type_identifier) (generic_type) (stable_type_identifier)] @base (template_body))
(annotation name: (_) @decorator)

(function_definition name: (_) @name return_type: (_)? @type) @function
(function_declaration name: (_) @name return_type: (_)? @type) @function
(class_parameter name: (_) @name type: (_)? @type) @parameter
(parameter name: (_) @name type: (_)? @type) @parameter

(val_definition pattern: (identifier) @variable type: (_)? @type) @declaration
(var_definition pattern: (identifier) @variable type: (_)? @type) @declaration
[(val_declaration name: (_) @variable type: (_) @type) (var_declaration name: (_) @variable type: (_) @type)]
(lambda_expression parameters: (identifier) @variable)
(binding name: (_) @variable type: (_)? @type)
(enumerator . (identifier) @variable)
(typed_pattern pattern: (identifier) @variable type: (_) @type)
(capture_pattern name: (_) @variable)
([(case_class_pattern pattern: (identifier) @variable) (tuple_pattern (identifier) @variable)
  (case_clause pattern: (identifier) @variable) (infix_pattern left: (identifier) @variable)
  (infix_pattern right: (identifier) @variable)] (#match? @variable "^[a-z]"))

(call_expression arguments: (_) @arguments) @call
(instance_expression . (_) @type arguments: (_)? @arguments) @new
(lambda_expression) @lambda
[(block) (indented_block) (case_clause) (for_expression)] @block
["if" "while" "for"] @branch
(case_clause "case" @branch)
