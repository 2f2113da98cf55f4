"""What every reader returns, and the values in it: records, fields, addresses, dates, people and paths."""
