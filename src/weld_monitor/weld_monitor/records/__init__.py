"""What is kept of each weld: records, recordings and reports."""
