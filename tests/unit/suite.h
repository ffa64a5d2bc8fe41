#ifndef KILN_TESTS_SUITE_H
#define KILN_TESTS_SUITE_H

#include <check.h>

/* Each test program defines this, and adds its tests with tcase_add_test. */
void add_tests(TCase *tests);

#endif
