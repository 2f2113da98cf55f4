; extractors/code/outline/parser.py explains the names of the captures.

(function_definition name: (_) @name body: (_) @body) @function
(class_definition name: (_) @name superclasses: (_)? @base body: (_) @body) @class

(decorated_definition
  (decorator (call function: (_) @position arguments: (argument_list . (_) @decorator)))
  definition: (_) @entry)
(expression_statement (call function: (_) @position
  arguments: (argument_list . [(string) (attribute)] @argument)) @entry)
(class_definition body: (block (expression_statement (assignment left: (identifier) @position right: (_) @field)))) @entry
(pair key: [(string) (attribute)] @row) @entry
(assignment left: (subscript value: (_) @position subscript: [(string) (attribute)] @row)) @entry
(list (tuple . [(string) (attribute)] @row) @entry)
(tuple (tuple . [(string) (attribute)] @row) @entry)
(assignment left: (identifier) @position right: [(list) (set) (tuple)] @list)
(if_statement condition: (comparison_operator) @condition) @entry
(elif_clause condition: (comparison_operator) @condition) @entry
