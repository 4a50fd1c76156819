"""What people and agents do with notes: saving, changing, reading, attaching."""
