; extractors/code/outline/parser.py explains the names of the captures.

(function_item name: (_) @name body: (_) @body) @function
(macro_definition name: (_) @name) @function
(struct_item name: (_) @name) @class
(impl_item trait: (_)? @base type: (_) @name body: (_) @body) @class
(mod_item name: (_) @_name (#match? @_name "^tests?$")) @tests

(call_expression function: (_) @position arguments: (arguments . (string_literal) @argument)) @entry
(macro_invocation macro: (_) @position (token_tree . [(identifier) (string_literal)] @argument)) @entry
(enum_item name: (_) @position body: (enum_variant_list (enum_variant name: (_) @member)))
(match_arm pattern: (match_pattern . (_) @case)) @entry
(match_arm pattern: (match_pattern (captured_pattern (tuple_pattern) @case))) @entry
