"""Orders from a shop's own system: pushed to us by webhook, or read through its API.

Each system is a folder of the same shape, behind `base.Connector`: its `client` makes requests,
`orders` reads orders, `webhooks` subscribes, and `connector` puts them together.
"""
