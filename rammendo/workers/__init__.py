"""Where browser work is done: the jobs, and the local lanes or cluster that run them."""
