"""What MuPDF gives us. It is not thread-safe and a bad file can crash it, so use this in child processes."""
