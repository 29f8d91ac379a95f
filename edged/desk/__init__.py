"""An operator's end of the broker: the list of boards, commands to one, and deploys to many."""
