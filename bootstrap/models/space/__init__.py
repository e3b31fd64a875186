"""From features to the few dense and many sparse columns that the classifiers work on."""
