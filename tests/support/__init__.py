"""What tests build their input from: git repositories, archives and an index on the loopback address."""
