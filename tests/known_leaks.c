/* HDF5 itself leaks a little when a checksum fails. */
// NOLINTNEXTLINE(bugprone-reserved-identifier)
const char *__lsan_default_suppressions(void) { return "leak:libhdf5"; }
