"""The cache, workers, the cluster and safe writing. Nothing here knows any phonetics."""
