"""From users' files to candidates, seeds and gold."""
