#include "result/student.h"

#include <math.h>

/* The regularised incomplete beta function I_x(a, b), from its continued fraction by Lentz's method. It
 * converges quickly for x < (a + 1) / (a + b + 2). */
static double incomplete_beta(double x, double a, double b) {
    int sign;
    double front =
        exp(lgamma_r(a + b, &sign) - lgamma_r(a, &sign) - lgamma_r(b, &sign) + a * log(x) + b * log1p(-x));
    double fraction = 1, upper = 1, lower = 0;
    for (int m = 0; m < 1000; m++) {
        double odd = -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1));
        double even = (m + 1) * (b - m - 1) * x / ((a + 2 * m + 1) * (a + 2 * m + 2));
        double before = fraction;
        for (int half = 0; half < 2; half++) {
            double term = half ? even : odd;
            lower = 1 / (1 + term * lower);
            upper = 1 + term / upper;
            fraction *= upper * lower;
        }
        if (fabs(fraction / before - 1) < 1e-14) break;
    }
    return front / (a * fraction);
}

static double chance_beyond(double t, double degrees) {
    double x = degrees / (degrees + t * t), a = degrees / 2, b = 0.5;
    return x < (a + 1) / (a + b + 2) ? incomplete_beta(x, a, b) : 1 - incomplete_beta(1 - x, b, a);
}

double student_quantile(double chance, double degrees_of_freedom) {
    double low = 1e-3, high = 1e15;
    for (int step = 0; step < 45; step++) {
        double middle = sqrt(low * high);
        if (chance_beyond(middle, degrees_of_freedom) > chance)
            low = middle;
        else
            high = middle;
    }
    return high;
}
