"""What the Data page shows of a dataset, and the corrections made there."""
