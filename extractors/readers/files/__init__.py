"""Files that hold many pull requests or pages: archives, tables, JSON files and crawl dumps."""
