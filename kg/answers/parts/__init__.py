"""What several questions share: the shape of an answer, its parameters, and which changes count."""
