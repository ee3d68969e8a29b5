"""A recorded page that runs, and what using it shows. Our own rules and the judge share what is learnt."""
