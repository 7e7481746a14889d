"""One pass over the stored documents, and the rebuildable tables that it fills."""
