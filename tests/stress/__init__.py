"""Wrong arguments, threads, failures and long runs. As a package, its tests can import the model."""
