"""Everything that turns a stimulus into a score, behind one interface."""
