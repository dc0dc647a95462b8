"""From a question to an answer: understand, generate, execute, compose."""
