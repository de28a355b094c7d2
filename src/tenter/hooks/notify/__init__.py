"""Tell the user, wherever they are, that the agent is done, has failed or is waiting."""
