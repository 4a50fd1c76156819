"""What conversations leave behind: the user's lasting words, hand-offs, and ways out of errors."""
