"""What identifies a row in either study, and which side of the split it is on."""
