"""Label co-occurrence, chain orders, links, scoring, search and baselines."""
