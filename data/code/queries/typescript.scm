; TypeScript and JavaScript. extractors/code/outline/parser.py explains the names of the captures.

(function_declaration name: (_) @name body: (_) @body) @function
(method_definition name: (_) @name body: (_) @body) @function
(program (lexical_declaration (variable_declarator name: (identifier) @name value: (_) @body) @function))
(export_statement (lexical_declaration (variable_declarator name: (identifier) @name value: (_) @body) @function))
(class_declaration name: (_) @name (class_heritage)? @base body: (_) @body) @class
(abstract_class_declaration name: (_) @name (class_heritage)? @base body: (_) @body) @class

(call_expression function: (_) @position arguments: (arguments . [(string) (identifier)] @argument (#match? @argument "^[\"'A-Z]"))) @entry
(object (pair key: (property_identifier) @position value: [(string) (identifier)] @field)) @entry
(pair key: (string) @row) @entry
(array (array . (string) @row) @entry)
(enum_declaration name: (_) @position body: (enum_body [(property_identifier) (enum_assignment)] @member))
(switch_case value: (_) @case) @entry
(if_statement condition: (_) @condition) @entry
