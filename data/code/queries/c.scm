; C, C++, CUDA and the shading languages. extractors/code/outline/parser.py explains the names of the captures.

(function_definition
  declarator: [
    (function_declarator declarator: (_) @name)
    (pointer_declarator declarator: (function_declarator declarator: (_) @name))
    (reference_declarator (function_declarator declarator: (_) @name))]
  body: (_) @body) @function
(preproc_function_def name: (_) @name value: (_) @body) @function
(class_specifier name: (_) @name (base_class_clause)? @base body: (_) @body) @class
(struct_specifier name: (_) @name (base_class_clause)? @base body: (_) @body) @class

(call_expression function: (_) @position arguments: (argument_list (string_literal) @argument)) @entry
(call_expression function: (_) @position
  arguments: (argument_list . [(identifier) (qualified_identifier)] @argument (#match? @argument "^[A-Z]|::[A-Zk]"))) @entry
(call_expression function: [(template_function) (field_expression field: (template_method)) (qualified_identifier name: (template_function))] @generic) @entry
(initializer_list (initializer_list . [(string_literal) (identifier) (qualified_identifier)] @row) @entry)
(assignment_expression left: (subscript_expression argument: (_) @position (subscript_argument_list (_) @row))) @entry
(enum_specifier name: (_)? @position body: (enumerator_list (enumerator name: (_) @member)))
(case_statement value: [(identifier) (qualified_identifier)] @case) @entry
(if_statement condition: (condition_clause) @condition) @entry
