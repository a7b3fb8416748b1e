"""Rules whose findings are guesses, since they rest on English or on names."""
