#ifndef KILN_RESULT_STUDENT_H
#define KILN_RESULT_STUDENT_H

/* The t that Student's |T| exceeds with the given chance. */
double student_quantile(double chance, double degrees_of_freedom);

#endif
