"""What a process that runs for long, and then ends, relies on."""
