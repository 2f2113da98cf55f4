"""What is added to every record, whatever its format: implied facts, kinds of change, tags, targets and operators."""
