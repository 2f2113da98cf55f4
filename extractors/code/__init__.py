"""What a project's source code says about its operators. Nothing here runs git."""
