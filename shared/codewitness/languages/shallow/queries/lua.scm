(function_call name: (identifier) @_word (#eq? @_word "require")) @import
(chunk (return_statement (expression_list) @export))
(table_constructor) @table

(function_declaration name: (_) @name) @function
(assignment_statement (variable_list . (_) @name .) (expression_list . (function_definition) .)) @function
(field name: (identifier) @name value: (function_definition)) @function
(parameters (identifier) @parameter)

(variable_declaration (assignment_statement (variable_list . (identifier) @variable .)) @declaration)
(variable_declaration (assignment_statement (variable_list (identifier) @variable)))
(variable_declaration (variable_list (identifier) @variable))
(assignment_statement (variable_list . (identifier) @assignment .)) @declaration
(assignment_statement (variable_list (identifier) @assignment))
(field name: (identifier) @variable) @declaration
(for_generic_clause (variable_list (identifier) @variable))
(for_numeric_clause name: (_) @variable)

(function_call arguments: (_) @arguments) @call
[(arguments (function_definition) @lambda) (return_statement (expression_list (function_definition) @lambda))]
[(block) (for_statement)] @block
["if" "elseif" "for" "while" "until" "and" "or"] @branch
