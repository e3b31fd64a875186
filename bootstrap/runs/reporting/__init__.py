"""The use cases that judge stored runs: reports, batches, sweeps, comparisons, bias and variance."""
