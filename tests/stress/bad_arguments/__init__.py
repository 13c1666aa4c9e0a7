"""Every function of the header, called through libffi with one argument spoiled at a time."""
