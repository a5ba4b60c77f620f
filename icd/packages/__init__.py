"""The Debian package, the tarball and the wheel."""
