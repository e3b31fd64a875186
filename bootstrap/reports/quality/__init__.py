"""What the quality reports say: their values turned into sections of tables, notes and plots."""
