"""What the process runs on: database threads, the channel layer, workers, logs and servers."""
