"""Loading one URL: the network, the caches and the credentials."""
