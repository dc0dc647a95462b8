(call !receiver method: (identifier) @_word (#any-of? @_word "require" "require_relative" "autoload")) @import
(class name: (_) @name) @class
(module name: (_) @name) @trait
(superclass [(constant) (scope_resolution)] @base)
(call !receiver method: (identifier) @_word
  arguments: (argument_list [(constant) (scope_resolution)] @implements) (#eq? @_word "include"))
(singleton_class) @statics
(body_statement (identifier) @access (#any-of? @access "private" "protected" "public"))

(method name: (_) @name) @function
(singleton_method object: (self) name: (_) @name) @function
(singleton_method) @lambda
(method_parameters (identifier) @parameter)
(method_parameters (_ name: (identifier) @name) @parameter)

(call !receiver method: (identifier) @_word
  arguments: (argument_list (simple_symbol) @variable) (#any-of? @_word "attr_reader" "attr_accessor"))
(assignment left: (constant) @variable) @declaration
(assignment left: (identifier) @assignment) @declaration
(assignment left: (instance_variable) @variable) @declaration
(operator_assignment left: (instance_variable) @variable) @declaration
(operator_assignment left: (identifier) @assignment)
(left_assignment_list (identifier) @assignment)
(rest_assignment (identifier) @assignment)
(for pattern: (identifier) @assignment)
(exception_variable (identifier) @assignment)
[(block_parameters (identifier) @variable) (lambda_parameters (identifier) @variable)]
[(block_parameters (_ name: (identifier) @variable)) (lambda_parameters (_ name: (identifier) @variable))]
(destructured_parameter (identifier) @variable)
(alias (identifier) @ignored)

; To assign `a.b` calls `b=`, and not `b`.
(assignment left: (call method: (_) @ignored) @ignored)
(assignment left: (call receiver: (self) method: (_) @method)) @setter
(call method: [(identifier) (constant)] @method arguments: (_)? @arguments block: (_)? @block_argument) @call
; In a class, a bare name is mostly an access modifier. These are the checks of a Rails controller.
(class body: (body_statement (identifier) @method @call (#match? @method "authenticat|authoriz|forgery")))
(element_reference object: (constant)) @value
(singleton_method body: (body_statement . (string) @result .))
(identifier) @word
[(block) (do_block) (lambda)] @lambda
[(if) (elsif) (unless) (while) (until) (for) (when) (rescue) (conditional) (if_modifier) (unless_modifier)] @branch
["&&" "||" "and" "or"] @branch
