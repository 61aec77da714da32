"""What `import gsiqa` offers. Each command is a thin call of one of these functions."""
