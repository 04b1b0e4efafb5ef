"""The default agent and the tools that come with the product, kept up to date by `migrate`."""
