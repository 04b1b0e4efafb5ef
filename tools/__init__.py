"""What an agent can do: tool configs, their five kinds, and running them."""
