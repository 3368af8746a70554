"""The links of a chain, one module for each kind of learner."""
