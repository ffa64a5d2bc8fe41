/* Looks for light that reaches the picture only by ways that paths hardly ever find. Its estimates are
 * blurred, so they inform the verdict and never enter the image. */
#ifndef KILN_AUDIT_AUDIT_H
#define KILN_AUDIT_AUDIT_H

#include "base/audit.h"
#include "scene/build.h"

#include <stdatomic.h>

/* The same job gives the same audit, with any seed and on any number of threads. If `*cancel` is set
 * meanwhile, `*audit` stays as it was. */
void run_audit(const Description *description, const BuiltScene *built, size_t sensor, float light_path_rate,
               int threads, const atomic_int *cancel, Audit *audit);

#endif
